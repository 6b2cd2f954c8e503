"""The instructions that each change applies to, and what it makes of them.

Each stays within "Precision and Operation of SPIR-V Instructions" in Vulkan's appendix on SPIR-V.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable

from ....module.binary import Instruction
from ....module.glsl import Glsl
from ....module.tables.grammar import Decoration, ExecutionMode, Op, StorageClass
from ....protocol.precision import Change
from ...work import Work
from .numbers import SMALLEST_NORMAL, Numbers

Compute = Callable[[Instruction], int]  # makes an instruction as the changes further in would have it

_ARITHMETIC = frozenset((
    *(Op.FNegate, Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FRem, Op.FMod, Op.Dot, Op.OuterProduct),
    *(Op.VectorTimesScalar, Op.MatrixTimesScalar, Op.VectorTimesMatrix, Op.MatrixTimesVector, Op.MatrixTimesMatrix),
))  # fmt: skip
_COMPARISONS = frozenset(op for op in Op if op.name.startswith(("FOrd", "FUnord")))
_FROM_INTEGERS = (Op.ConvertSToF, Op.ConvertUToF)
_TEXELS = frozenset(op for op in Op if op.name.startswith(("ImageSample", "ImageFetch", "ImageRead", "ImageGather")))
# Compilers also mark such results as that of packHalf2x16, going by the operands. No GPU cuts those short.
_GROWING_INTEGERS = (Op.IAdd, Op.ISub, Op.IMul, Op.SNegate, Op.ShiftLeftLogical, Op.ConvertFToS, Op.ConvertFToU)


class Rule(ABC):
    def __init__(self, work: Work) -> None:
        self.work, self.shapes, self.numbers = work, work.shapes, Numbers(work)
        self._modes = {each.operands[1:3] for each in work.editor.declarations if each.op == Op.ExecutionMode}

    @abstractmethod
    def applies(self, instruction: Instruction) -> bool: ...

    @abstractmethod
    def make(self, instruction: Instruction, compute: Compute) -> int:
        """Adds the code that takes its place, and gives the id of the result."""

    def declares(self, mode: ExecutionMode, *widths: int) -> bool:
        return any((mode, width) in self._modes for width in widths)

    def is_marked(self, id: int, mark: Decoration) -> bool:
        return (id, mark) in self.shapes.marks

    def is_arithmetic(self, instruction: Instruction) -> bool:
        computes = instruction.op in _ARITHMETIC or self.shapes.glsl(instruction) is not None
        return computes and bool(self.shapes.float_bits(instruction.type))

    def with_operands(self, instruction: Instruction, width: int, change: Callable[[int], int]) -> Instruction:
        """Changes those that are made of floats of this width."""
        first, numbers = 2 * (instruction.op == Op.ExtInst), self.numbers
        values = instruction.operands[first:]
        changed = {each: change(each) for each in dict.fromkeys(values) if numbers.width(each) == width}
        return instruction._replace(operands=(*instruction.operands[:first], *(changed.get(v, v) for v in values)))


class _Narrowing(Rule):
    """It takes some values away from the operands and from the result."""

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._narrow: set[int] = set()

    @abstractmethod
    def narrowed(self, value: int) -> int: ...

    def operand(self, value: int) -> int:
        return value if value in self._narrow else self.numbers.by_column(self.narrowed, value)

    def result(self, instruction: Instruction, value: int) -> int:
        self._narrow.add(instruction.result)
        return self.numbers.by_column(self.narrowed, value)


class Mediump(_Narrowing):
    def applies(self, instruction: Instruction) -> bool:
        op, operands, type, result = instruction
        if op == Op.Store:
            pointer = self.work.pointers[operands[0]]
            return self.is_marked(pointer.root.result, Decoration.RelaxedPrecision) and self._has_32_bits(pointer.type)
        if not (type and self.is_marked(result, Decoration.RelaxedPrecision) and self._has_32_bits(type)):
            return False
        if self.shapes.float_bits(type):
            return op == Op.Load or op in _TEXELS or op in _FROM_INTEGERS or self.is_arithmetic(instruction)
        if op == Op.Load:  # a built-in that is mediump, such as gl_SubgroupSize, always fits
            pointer = self.work.pointers[operands[0]]
            return pointer.storage != StorageClass.Input or not self.is_marked(pointer.root.result, Decoration.BuiltIn)
        return op in _GROWING_INTEGERS

    def make(self, instruction: Instruction, compute: Compute) -> int:
        if instruction.op == Op.Store:
            pointer, value, *rest = instruction.operands
            return compute(instruction._replace(operands=(pointer, self.operand(value), *rest)))
        if self.is_arithmetic(instruction):
            instruction = self.with_operands(instruction, 32, self.operand)
        return self.result(instruction, compute(instruction))

    def narrowed(self, value: int) -> int:
        return self.numbers.nearest_half(value) if self.numbers.width(value) else self.numbers.short(value)

    def _has_32_bits(self, type: int) -> bool:
        scalar = self.shapes.scalar(type) if type else None
        return scalar is not None and scalar.op in (Op.TypeInt, Op.TypeFloat) and scalar.operands[0] == 32


class Flush(_Narrowing):
    """Between fp16 and fp32 it works on the fp32 side, since a module that only stores halves cannot compare them."""

    # A value just below the smallest normal half may be rounded up to it.
    _BECOMES_DENORMAL = SMALLEST_NORMAL[16] * (1 - 2**-11)

    def applies(self, instruction: Instruction) -> bool:
        widths = (16, 32) if self._conversion(instruction) else (self._width(instruction),)
        return widths[0] in (16, 32) and not self.declares(ExecutionMode.DenormPreserve, *widths)

    def make(self, instruction: Instruction, compute: Compute) -> int:
        flushed = functools.partial(self.numbers.flushed, below=self._BECOMES_DENORMAL)
        if (conversion := self._conversion(instruction)) == (32, 16):
            return compute(self.with_operands(instruction, 32, flushed))
        if conversion:
            return flushed(compute(instruction))
        value = compute(self.with_operands(instruction, self._width(instruction), self.operand))
        return value if instruction.op in _COMPARISONS else self.result(instruction, value)

    def narrowed(self, value: int) -> int:
        return self.numbers.flushed(value, SMALLEST_NORMAL[self.numbers.width(value)])

    def _width(self, instruction: Instruction) -> int:
        if instruction.op in _COMPARISONS:
            return self.numbers.width(instruction.operands[0])
        return self.shapes.float_bits(instruction.type) if self.is_arithmetic(instruction) else 0

    def _conversion(self, instruction: Instruction) -> tuple[int, int] | None:
        """The widths from which and to which it converts, if they are 16 and 32."""
        if instruction.op == Op.FConvert and self.shapes.lanes(instruction.type):
            widths = self.numbers.width(instruction.operands[0]), self.shapes.float_bits(instruction.type)
            return widths if {*widths} == {16, 32} else None
        function = self.shapes.glsl(instruction)
        return (32, 16) if function == Glsl.PackHalf2x16 else (16, 32) if function == Glsl.UnpackHalf2x16 else None


class TowardZero(Rule):
    """The result is worked out in fp32 and cut to a value of fp16, so no rounding is left to the driver."""

    _ROUNDED = (Op.FAdd, Op.FSub, Op.FMul, Op.VectorTimesScalar, Op.Dot, *_FROM_INTEGERS)

    def applies(self, instruction: Instruction) -> bool:
        op, operands, type, result = instruction
        if not type or self.declares(ExecutionMode.RoundingModeRTE, 16):
            return False
        if (function := self.shapes.glsl(instruction)) == Glsl.PackHalf2x16:
            return not self.declares(ExecutionMode.RoundingModeRTE, 32)
        if self.shapes.float_bits(type) != 16 or self.is_marked(result, Decoration.FPRoundingMode):
            return False
        return (
            op in self._ROUNDED or function == Glsl.Fma or (op == Op.FConvert and self.numbers.width(*operands) == 32)
        )

    def make(self, instruction: Instruction, compute: Compute) -> int:
        numbers = self.numbers
        if instruction.op == Op.FConvert or self.shapes.glsl(instruction) == Glsl.PackHalf2x16:
            return compute(self.with_operands(instruction, 32, numbers.half_toward_zero))
        wide = self.with_operands(instruction, 16, numbers.widened)._replace(type=numbers.single(instruction.type))
        return self.work.editor.compute(Op.FConvert, instruction.type, numbers.half_toward_zero(compute(wide)))


class Quotient(Rule):
    """Vulkan allows 2.5 ULP, and lets a remainder be worked out from such a quotient."""

    def __init__(self, work: Work, *, larger: bool) -> None:
        super().__init__(work)
        self._larger = larger

    def applies(self, instruction: Instruction) -> bool:
        return instruction.op in (Op.FDiv, Op.FMod, Op.FRem) and self.shapes.float_bits(instruction.type) in (16, 32)

    def make(self, instruction: Instruction, compute: Compute) -> int:
        (dividend, divisor), apply = instruction.operands, self.numbers.apply
        quotient = self.numbers.nudged(compute(instruction._replace(op=Op.FDiv)), divisor, larger=self._larger)
        if instruction.op == Op.FDiv:
            return quotient
        whole = apply(Glsl.Floor if instruction.op == Op.FMod else Glsl.Trunc, quotient)
        return apply(Op.FSub, dividend, apply(Op.FMul, divisor, whole))


class ThroughExp(Rule):
    """The formulas from which Vulkan has these functions inherit their precision."""

    def applies(self, instruction: Instruction) -> bool:
        return self.shapes.glsl(instruction) in (Glsl.Tanh, Glsl.Sinh, Glsl.Cosh) and self.is_arithmetic(instruction)

    def make(self, instruction: Instruction, compute: Compute) -> int:
        function, x, apply = self.shapes.glsl(instruction), instruction.operands[2], self.numbers.apply
        powers = apply(Glsl.Exp, x), apply(Glsl.Exp, apply(Op.FNegate, x))
        if function == Glsl.Tanh:
            return apply(Op.FDiv, apply(Op.FSub, *powers), apply(Op.FAdd, *powers))
        return self.numbers.with_constant(Op.FMul, apply(Op.FSub if function == Glsl.Sinh else Op.FAdd, *powers), 0.5)


class SaturatingTanh(Rule):
    """For a driver whose own tanh overflows."""

    def applies(self, instruction: Instruction) -> bool:
        return self.shapes.glsl(instruction) == Glsl.Tanh and self.is_arithmetic(instruction)

    def make(self, instruction: Instruction, compute: Compute) -> int:
        x, numbers = instruction.operands[2], self.numbers
        enough = 5 if numbers.width(x) == 16 else 10  # from there on, tanh rounds to 1
        clamped = numbers.apply(Glsl.FClamp, x, numbers.constant(x, -enough), numbers.constant(x, enough))
        return compute(instruction._replace(operands=(*instruction.operands[:2], clamped)))


# Where several apply to one instruction, each wraps those below it.
RULES: dict[Change, Callable[[Work], Rule]] = {
    Change.FLUSH: Flush,
    Change.MEDIUMP: Mediump,
    Change.SMALLER_QUOTIENT: functools.partial(Quotient, larger=False),
    Change.LARGER_QUOTIENT: functools.partial(Quotient, larger=True),
    Change.TOWARD_ZERO: TowardZero,
    Change.SATURATING_TANH: SaturatingTanh,
    Change.THROUGH_EXP: ThroughExp,
}
