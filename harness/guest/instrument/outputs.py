"""The check `uninitialized` on the outputs of a stage. An unwritten one is a fault only if something takes it."""

import functools

from ..module.binary import Instruction
from ..module.flow import Function
from ..module.tables.grammar import Decoration, ExecutionModel, Op, StorageClass
from ..protocol.checks import POISON
from .pointers import Pointer
from .sites import Kind
from .work import Part, Work

_ATTACHMENTS = 8


def _outputs(work: Work) -> list[Pointer]:
    """Those that are not built in."""
    pointers, marks = map(work.pointers.__getitem__, work.interface), work.shapes.marks
    return [
        each
        for each in pointers
        if each.storage == StorageClass.Output and len(each.root.operands) == 1
        if (each.id, Decoration.Location) in marks or (each.type, 0, Decoration.Location) in work.shapes.member_marks
    ]


class Varyings(Part):
    """Each starts as the word of unwritten memory. That survives interpolation, and the fragment shader knows it."""

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        stages = (ExecutionModel.Vertex, ExecutionModel.TessellationEvaluation, ExecutionModel.Geometry)
        self._poisons = {each.id: self._poison(each.type) for each in _outputs(work) if work.model in stages}
        if any(self._poisons.values()):
            work.runtime.keep()

    def begin(self) -> None:
        for output, poison in self._poisons.items():
            if poison:
                self.editor.emit(Op.Store, output, poison)

    def _poison(self, type: int) -> int | None:
        kind = self.editor.definitions[type]
        if kind.op in (Op.TypeInt, Op.TypeFloat):
            return self.editor.declare(Op.Constant, POISON, type=type) if kind.operands[0] == 32 else None
        parts = [each for each in map(self._poison, self.shapes.parts(type) or ()) if each]
        whole = parts and len(parts) == len(self.shapes.parts(type) or ())
        return self.editor.declare(Op.ConstantComposite, *parts, type=type) if whole else None


class Colours(Part):
    """A fragment reports the components that it has not written, with four bits for each attachment.

    The layer knows which of them the draw stores.
    """

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        marks = self.shapes.marks
        self._first = {
            each.id: 4 * location + marks.get((each.id, Decoration.Component), 0)
            for each in _outputs(work)
            if work.model == ExecutionModel.Fragment and self.shapes.lanes(each.type)
            if (location := marks[each.id, Decoration.Location]) < _ATTACHMENTS
            if not marks.get((each.id, Decoration.Index))
        }
        self._written = self.editor.variable(StorageClass.Private, self.editor.uint) if self._first else 0
        self._in_entry = False

    def enter_function(self, function: Function) -> None:
        self._in_entry = function.head.result == self.work.entry

    def before(self, instruction: Instruction) -> Instruction:
        work, editor = self.work, self.editor
        written = [each.pointer for each in work.pointers.accesses(instruction) if each.writes]
        if instruction.op == Op.FunctionCall:  # the function may write what it is given
            written = [id for id in instruction.operands[1:] if self.shapes.type_of(id).op == Op.TypePointer]
        if bits := functools.reduce(int.__or__, (self._bits(work.pointers[id]) for id in written), 0):
            more = editor.compute(Op.BitwiseOr, editor.uint, editor.load(self._written), editor.number(bits))
            editor.emit(Op.Store, self._written, more)
        if instruction.op == Op.Return and self._in_entry:
            for output in self._first:
                self._check(work.pointers[output])
        return instruction

    def _bits(self, pointer: Pointer) -> int:
        """A component that is chosen at run time stands for all."""
        if (first := self._first.get(pointer.root.result)) is None:
            return 0
        lane = self.shapes.literal(pointer.steps[0].value) if pointer.steps else None
        lanes = self.shapes.lanes(self.work.pointers[pointer.root.result].type)
        return ((1 << lanes) - 1 if lane is None else 1 << lane) << first

    def _check(self, output: Pointer) -> None:
        work, editor, zero = self.work, self.editor, self.editor.number(0)
        unwritten = editor.compute(Op.Not, editor.uint, editor.load(self._written))
        missing = editor.compute(Op.BitwiseAnd, editor.uint, unwritten, editor.number(self._bits(output)))
        site = work.site(Kind.OUTPUT, check="uninitialized", variable=work.pointers.name(output))
        work.runtime.flag(("output", output.id), None, site, missing, zero)
