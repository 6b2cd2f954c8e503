"""Shorthands for the arithmetic that the rewritten operations need."""

from ....module.glsl import Glsl
from ....module.tables.grammar import BuiltIn, Op
from ...work import Work


class Words:
    """Arguments and results are ids, but for `native`: the size of the driver's own subgroups."""

    def __init__(self, work: Work, native: int) -> None:
        self.work, self.editor, self.shapes, self.native = work, work.editor, work.shapes, native

    def of(self, op: Op, *operands: int) -> int:
        """An operation whose result has the type of its first operand."""
        return self.editor.compute(op, self.editor.definitions[operands[0]].type, *operands)

    def test(self, op: Op, *operands: int) -> int:
        return self.editor.compute(op, self.editor.boolean, *operands)

    def least(self, a: int, b: int) -> int:
        return self.editor.glsl(Glsl.UMin, self.editor.definitions[a].type, a, b)

    def greatest(self, a: int, b: int) -> int:
        return self.editor.glsl(Glsl.UMax, self.editor.definitions[a].type, a, b)

    def spread(self, scalar: int, count: int) -> int:
        type = self.editor.vector(self.editor.definitions[scalar].type, count)
        return self.editor.compute(Op.CompositeConstruct, type, *[scalar] * count) if count > 1 else scalar

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        type = self.editor.definitions[then].type
        return self.editor.compute(Op.Select, type, self.spread(condition, self.shapes.lanes(type)), then, otherwise)

    def join(self, *words: int) -> int:
        return self.editor.compute(Op.CompositeConstruct, self.editor.vector(self.editor.uint, len(words)), *words)

    def split(self, vector: int) -> list[int]:
        count = self.shapes.lanes(self.editor.definitions[vector].type)
        return [self.editor.compute(Op.CompositeExtract, self.editor.uint, vector, at) for at in range(count)]

    def cast(self, value: int, type: int) -> int:
        """From one integer type to another."""
        own = self.editor.definitions[value].type
        if own == type:
            return value
        same_width = self.shapes.scalar(own).operands[0] == self.shapes.scalar(type).operands[0]
        return self.editor.compute(Op.Bitcast if same_width else Op.UConvert, type, value)

    def bits_below(self, count: int) -> int:
        """A `uvec4` with so many of its lowest bits set. A shift by 32 is undefined, so it is made in two halves."""
        number = self.editor.number
        starts, ones = self.join(*map(number, range(0, 128, 32))), self.spread(number(1), 4)
        beyond = self.of(Op.ISub, self.greatest(self.spread(count, 4), starts), starts)
        bits = self.least(beyond, self.spread(number(32), 4))
        half = self.of(Op.ShiftRightLogical, bits, ones)
        power = self.of(Op.ShiftLeftLogical, self.of(Op.ShiftLeftLogical, ones, half), self.of(Op.ISub, bits, half))
        return self.of(Op.ISub, power, ones)

    def first_of_vector(self) -> int:
        """The index of the first invocation of the driver's subgroup."""
        return self.of(Op.IMul, self.editor.builtin(BuiltIn.SubgroupId), self.editor.number(self.native))

    def index(self) -> int:
        """Of this invocation in its workgroup, or of a fragment in the driver's subgroup."""
        lane = self.editor.builtin(BuiltIn.SubgroupLocalInvocationId)
        return self.of(Op.IAdd, self.first_of_vector(), lane) if self.work.compute else lane

    def invocations(self) -> int:
        x, y, z = self.work.local_size()
        return self.of(Op.IMul, self.of(Op.IMul, x, y), z)

    def rounded_up(self, dividend: int, divisor: int) -> int:
        nearly = self.of(Op.ISub, divisor, self.editor.number(1))
        return self.of(Op.UDiv, self.of(Op.IAdd, dividend, nearly), divisor)
