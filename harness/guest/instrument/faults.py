"""For each fault that could be planted, a mark that says whether it would have changed a value.

A test that never sets the mark cannot catch the fault, so one run of the tests spares most runs with a fault in place.
"""

from collections import defaultdict
from collections.abc import Callable

from ..faults.kinds import COMPUTING
from ..faults.plant import Spot, spots_of
from ..module.binary import Instruction
from ..module.flow import Block
from ..module.tables.grammar import Op
from ..protocol.checks import MarkedFault
from .lines import Lines
from .work import Part, Work

_UNEQUAL: dict[int, Op] = {Op.TypeInt: Op.INotEqual, Op.TypeFloat: Op.FUnordNotEqual, Op.TypeBool: Op.LogicalNotEqual}
_REPEATABLE = COMPUTING | {Op.Load, Op.CompositeExtract}


class Faults(Part):
    def __init__(self, work: Work, lines: Lines, found: Callable[[MarkedFault], None]) -> None:
        super().__init__(work)
        self._lines, self._found = lines, found
        self._spots: dict[int, list[Spot]] = defaultdict(list)  # by the offset of their instruction
        for spot in spots_of(self.editor.module):
            self._spots[work.places[spot.at].offset].append(spot)
        self._marks: dict[object, int] = {}  # of this block, by their condition

    def enter_block(self, block: Block) -> None:
        self._marks = {}

    def before(self, instruction: Instruction) -> Instruction:
        for spot in self._spots.get(self.work.place.offset, ()):
            if not self._can_repeat(instruction):
                self._note(spot, spot.change.swapped)
        return instruction

    def after(self, instruction: Instruction) -> None:
        for spot in self._spots.get(self.work.place.offset, ()):
            if self._can_repeat(instruction):
                faulty = spot.change.make(self.editor)
                self._note(spot, (instruction.result, self.editor.compute(faulty.op, faulty.type, *faulty.operands)))

    def _can_repeat(self, instruction: Instruction) -> bool:
        repeatable = instruction.op in _REPEATABLE or self.shapes.glsl(instruction) is not None
        return repeatable and bool(self.shapes.lanes(instruction.type))

    def _note(self, spot: Spot, values: tuple[int, int] | None) -> None:
        """With no values to compare, it makes a difference whenever it runs."""
        for key in (None, values):
            if key not in self._marks:
                self._marks[key] = self._lines.mark(self._unequal(*key) if key else None)
        self._found(MarkedFault(spot.fault, self._marks[None], self._marks[values]))

    def _unequal(self, sound: int, faulty: int) -> int:
        editor, type = self.editor, self.shapes.type_of(sound).result
        lanes = self.shapes.lanes(type)
        each = editor.compute(
            _UNEQUAL[self.shapes.scalar(type).op], editor.vector(editor.boolean, lanes), sound, faulty
        )
        return editor.compute(Op.Any, editor.boolean, each) if lanes > 1 else each
