"""Questions about the types and the values of a module that is being edited."""

from collections.abc import Mapping

from .binary import Instruction, Module
from .glsl import Glsl
from .tables.grammar import Op

SCALARS = (Op.TypeInt, Op.TypeFloat, Op.TypeBool)


class Shapes:
    def __init__(self, module: Module, definitions: Mapping[int, Instruction]) -> None:
        self.definitions = definitions
        declared = module.declarations
        self.marks = {each.operands[:2]: each.operands[-1] for each in declared if each.op == Op.Decorate}
        self.member_marks = {each.operands[:3]: each.operands[-1] for each in declared if each.op == Op.MemberDecorate}
        self._glsl = {
            each.result for each in declared if each.op == Op.ExtInstImport and each.text(0) == "GLSL.std.450"
        }

    def type_of(self, value: int) -> Instruction:
        return self.definitions[self.definitions[value].type]

    def scalar(self, type: int) -> Instruction:
        """The type of a vector's or a matrix's components. Any other type is its own."""
        kind = self.definitions[type]
        return self.scalar(kind.operands[0]) if kind.op in (Op.TypeVector, Op.TypeMatrix) else kind

    def lanes(self, type: int) -> int:
        """1 for a scalar, a vector's length, and 0 for any other type."""
        kind = self.definitions[type]
        return kind.operands[1] if kind.op == Op.TypeVector else int(kind.op in SCALARS)

    def float_bits(self, type: int) -> int:
        """The width of the components if they are IEEE floats, else 0."""
        scalar = self.scalar(type)
        return scalar.operands[0] if scalar.op == Op.TypeFloat and len(scalar.operands) == 1 else 0

    def literal(self, value: int) -> int | None:
        """An integer that no specialization can change."""
        constant = self.definitions[value]
        return constant.operands[0] if constant.op == Op.Constant else 0 if constant.op == Op.ConstantNull else None

    def parts(self, type: int) -> tuple[int, ...] | None:
        """The types of a composite's parts; None for a type that has none, or no fixed number."""
        op, operands, *_ = self.definitions[type]
        if op == Op.TypeStruct:
            return operands
        if op in (Op.TypeVector, Op.TypeMatrix):
            return operands[:1] * operands[1]
        if op == Op.TypeArray and (length := self.literal(operands[1])) is not None:
            return operands[:1] * length
        return None

    def glsl(self, instruction: Instruction) -> Glsl | None:
        """Which function of GLSL.std.450 it calls. Its arguments are `operands[2:]`."""
        if instruction.op == Op.ExtInst and instruction.operands[0] in self._glsl:
            return Glsl(instruction.operands[1])
        return None
