"""The check `undefined`: what is a fault as soon as it runs. `taint/origins.py` has what is one only if it is used."""

from ..module.binary import Instruction
from ..module.tables.grammar import Capability, Decoration, Op, Scope
from .pointers import CHAINS
from .sites import Kind
from .work import Part, Work

_DIVISIONS = (Op.UDiv, Op.SDiv, Op.UMod, Op.SRem, Op.SMod)
# Compilers put NonUniform on any of these, on the way from an index to the use of a descriptor.
_ON_THE_WAY = (*CHAINS, Op.CopyObject, Op.Load, Op.SampledImage, Op.Image, Op.ImageTexelPointer)


class Undefined(Part):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._non_uniform = {id for id, mark in self.shapes.marks if mark == Decoration.NonUniform}
        for each in reversed(work.instructions):
            if each.result in self._non_uniform and each.op in _ON_THE_WAY:
                self._non_uniform.update(each.operands[: 2 if each.op == Op.SampledImage else 1])

    def before(self, instruction: Instruction) -> Instruction:
        if instruction.op in _DIVISIONS:
            self._division(instruction.operands[1])
        elif instruction.op in CHAINS and self.editor.definitions[instruction.operands[0]].op == Op.Variable:
            self._descriptor(instruction)
        return instruction

    def _division(self, divisor: int) -> None:
        editor, type = self.editor, self.editor.definitions[divisor].type
        if self.shapes.literal(divisor) or not (lanes := self.shapes.lanes(type)):
            return
        zero = editor.compute(Op.IEqual, editor.vector(editor.boolean, lanes), divisor, editor.null(type))
        if lanes > 1:
            zero = editor.compute(Op.Any, editor.boolean, zero)
        name = variable_behind(self.work, divisor)
        self._flag(zero, name, "divides an integer by zero" + (f": {name} is 0" if name else ""))

    def _descriptor(self, chain: Instruction) -> None:
        editor, pointer = self.editor, self.work.pointers[chain.result]
        if not (step := pointer.descriptor) or self.shapes.literal(step.value) is not None:
            return
        if not self._non_uniform.isdisjoint((chain.result, step.value)):
            return
        editor.require(Capability.GroupNonUniformVote, version=(1, 3))
        same = editor.compute(Op.GroupNonUniformAllEqual, editor.boolean, editor.number(Scope.Subgroup), step.value)
        name = self.work.pointers.name(pointer._replace(steps=()))
        text = f"indexes the descriptors of {name} with a value that differs within its subgroup, without nonuniformEXT"
        self._flag(editor.compute(Op.LogicalNot, editor.boolean, same), name, text)

    def _flag(self, condition: int, name: str | None, text: str) -> None:
        site, zero = self.work.site(Kind.FINDING, check="undefined", variable=name, text=text), self.editor.number(0)
        self.work.runtime.flag(("undefined", name), condition, site, zero, zero)


def variable_behind(work: Work, value: int) -> str | None:
    """The name of the variable that the value was read from, if it was."""
    made = work.editor.definitions[value]
    if made.op in (Op.SampledImage, Op.Image):
        return variable_behind(work, made.operands[0])
    return work.pointers.name(work.pointers[made.operands[0]]) if made.op == Op.Load else work.names.get(value) or None
