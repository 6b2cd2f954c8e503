"""In a second run: gives a module the subgroups of a setting."""

from functools import partial

from ....module.binary import Instruction
from ....module.errors import BadModule
from ....module.tables.grammar import BuiltIn, Capability, ExecutionModel, Op, StorageClass
from ....protocol.subgroups import CHECK, Setting
from ...bounds import Bounds
from ...runtime import Record
from ...sites import Kind
from ...work import Part, Work
from .layout import Layout
from .meetings import LAST, Meetings
from .operations import Operations
from .positions import Position, Positions
from .survey import has_matrices
from .uses import OLDER, ON_A_BALLOT, Input, Uses, key_of
from .words import Words

# The words that guest/layers/checker/subgroups.c adds to the checks.
_FULL, _REQUIRED = "full", "size-"
_WIDEST_OLD_BALLOT = 64
_OTHER_SIZE = "the driver's own subgroups have {x} lanes where {y} were expected"


def vary(work: Work, setting: str) -> Part:
    uses = Uses(work)
    if has_matrices(work) or any(map(uses.describe, work.instructions)):
        return Varied(work, uses, Setting.parse(setting))
    unchanged = Part(work)
    unchanged.idle = True
    return unchanged


def _demanded(work: Work, setting: Setting) -> tuple[int, int]:
    """The size and the filled lanes, as far as the pipeline and the module leave a choice."""
    required = [int(word.removeprefix(_REQUIRED)) for word in work.checks if word.startswith(_REQUIRED)]
    size = required[0] if required else setting.size
    if Instruction(Op.Capability, (Capability.SubgroupBallotKHR,)) in work.editor.declarations:
        size = min(size, _WIDEST_OLD_BALLOT)
    return size, size if _FULL in work.checks else min(size, setting.filled)


def _obstacle(work: Work, size: int, native: int) -> str | None:
    if size < native:
        return "the driver's own subgroups are larger"
    if not (work.compute or work.model == ExecutionModel.Fragment):
        return "only a compute or a fragment shader can be given other subgroups than the driver's own"
    if has_matrices(work):
        return "its cooperative matrices need the driver's own subgroups"
    if Instruction(Op.Capability, (Capability.WorkgroupMemoryExplicitLayoutKHR,)) in work.editor.declarations:
        return "its shared memory has an explicit layout, which leaves no room to exchange values"
    return None


class Varied(Bounds):
    """Indices are checked too: an array that is too short for a size shows there, and must not spoil the meetings."""

    def __init__(self, work: Work, uses: Uses, setting: Setting) -> None:
        super().__init__(work)
        size, filled = _demanded(work, setting)
        widest = max(size, setting.usual) if setting.spared else size
        if {size, widest} != {setting.native} and (obstacle := _obstacle(work, size, setting.native)):
            raise BadModule(obstacle)
        self.editor.require(Capability.GroupNonUniform, version=(1, 3))
        self._uses, self._spared, self._words = uses, setting.spared, Words(work, setting.native)
        self._layout, self._usual = Layout(self._words, size, filled), Layout(self._words, setting.usual, setting.usual)
        self._folds: dict[tuple[int, int], int] = {}
        # A module that only reads built-ins keeps its own barriers.
        # Nothing makes a GPU fill a subgroup of fragments, so a larger one is the driver's with more lanes, all idle.
        meets = work.compute and widest > setting.native and any(map(self._joins_lanes, work.instructions))
        self._meetings = Meetings(self._words) if meets else None
        self._positions = Positions(work, self._is_meeting).at if meets else {}
        self._base = self.editor.variable(StorageClass.Private, self.editor.uint)  # of the present function's positions
        self._other_size = work.site(Kind.UNCHECKED, check=CHECK, text=_OTHER_SIZE)
        if work.compute:
            work.runtime.at_end(self._end)

    def _joins_lanes(self, instruction: Instruction) -> bool:
        alone = self._uses.input_of(instruction) or instruction.op in ON_A_BALLOT
        return self._uses.is_subgroup_barrier(instruction) or bool(not alone and self._uses.describe(instruction))

    def _is_meeting(self, instruction: Instruction) -> bool:
        return instruction.op == Op.ControlBarrier or self._joins_lanes(instruction)

    def _absolute(self, number: int) -> int:
        return self._words.of(Op.IAdd, self.editor.load(self._base), self.editor.number(number))

    def before(self, instruction: Instruction) -> Instruction:
        instruction = super().before(instruction)
        position = self._positions.get(self.work.place.offset)
        if position and instruction.op == Op.FunctionCall:
            self.editor.emit(Op.Store, self._base, self._absolute(position.number))
        elif position and (position.before_loop is not None or instruction.op in (Op.ControlBarrier, Op.MemoryBarrier)):
            return self._wait(instruction, position)
        elif self._uses.describe(instruction):
            return self._replaced(instruction, position)
        return instruction

    def after(self, instruction: Instruction) -> None:
        if instruction.op == Op.FunctionCall and (position := self._positions.get(self.work.place.offset)):
            self.editor.emit(Op.Store, self._base, self._absolute(-position.number))

    def _wait(self, instruction: Instruction, position: Position) -> Instruction:
        assert self._meetings
        before_loop = None if position.before_loop is None else self._absolute(position.before_loop)
        self._meetings.wait(self._absolute(position.number), before_loop)
        if instruction.op != Op.ControlBarrier:
            return instruction
        return Instruction(Op.CopyObject, (self.editor.number(0),), self.editor.uint, self.editor.new_id())

    def _replaced(self, instruction: Instruction, position: Position | None) -> Instruction:
        layout = self._usual if key_of(self.work.place) in self._spared else self._layout
        if layout.size == self._words.native:
            return instruction
        op, operands = OLDER.get(instruction.op, instruction.op), instruction.operands[instruction.op not in OLDER :]
        if read := self._uses.input_of(instruction):
            value = self._builtin(layout, read)
        elif op in ON_A_BALLOT:
            value = layout.on_ballot(op, operands)
        elif position and self._meetings:
            at = partial(self._absolute, position.number)
            value = Operations(self._words, self._meetings, self._folds, layout, at).result(
                op, instruction.type, operands
            )
        else:  # no path leads here, or the other lanes are idle
            return instruction
        if op == Op.CopyMemory:
            type = self.shapes.type_of(instruction.operands[0]).operands[1]
            return Instruction(Op.Store, (instruction.operands[0], self._words.cast(value, type)))
        return instruction._replace(op=Op.CopyObject, operands=(self._words.cast(value, instruction.type),))

    def _builtin(self, layout: Layout, read: Input) -> int:
        value = layout.builtin(read.builtin)
        return self.editor.compute(Op.VectorExtractDynamic, self.editor.uint, value, read.word) if read.word else value

    def begin(self) -> None:
        if self._meetings:
            self._meetings.begin()

    def _end(self) -> Record:
        """No vector may end before the others: their rounds need its vote."""
        words, editor, number = self._words, self.editor, self.editor.number
        if self._meetings:
            self._meetings.wait(number(LAST))
        own, expected = editor.builtin(BuiltIn.SubgroupSize), number(words.native)
        return words.choose(words.test(Op.IEqual, own, expected), number(0), number(self._other_size)), own, expected
