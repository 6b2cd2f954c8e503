"""Code that rounds, flushes and nudges numbers. It works on their bits where a driver might fold arithmetic away."""

import functools
import struct
from collections.abc import Callable

from ....module.glsl import Glsl
from ....module.tables.grammar import Op
from ...work import Work

_SIGN, _MAGNITUDE, _EXPONENT, _FRACTION = 0x80000000, 0x7FFFFFFF, 0x7F800000, 0x007FFFFF
_BEYOND_HALF = 13  # the bits of fp32's fraction that fp16 lacks
_OF_HALF = 0xFFFFFFFF << _BEYOND_HALF & 0xFFFFFFFF
_LARGEST_HALF = 65504.0
_HALF_DENORMAL = 2.0**-24
_LARGEST = {16: _LARGEST_HALF, 32: (2 - 2.0**-23) * 2.0**127}
SMALLEST_NORMAL = {16: 2.0**-14, 32: 2.0**-126}


def _bits(number: float, width: int = 32) -> int:
    return int.from_bytes(struct.pack("<f" if width == 32 else "<e", number), "little")


class Numbers:
    """Each method takes and gives the ids of values, which are scalars or vectors unless it says otherwise."""

    def __init__(self, work: Work) -> None:
        self._editor, self._shapes = work.editor, work.shapes

    def type(self, value: int) -> int:
        return self._editor.definitions[value].type

    def width(self, value: int) -> int:
        """0 for what is not made of floats."""
        return self._shapes.float_bits(self.type(value))

    def apply(self, op: Op | Glsl, *values: int) -> int:
        """An operation whose result has the type of its first operand."""
        make = self._editor.glsl if isinstance(op, Glsl) else self._editor.compute
        return make(op, self.type(values[0]), *values)

    def constant(self, like: int, number: float) -> int:
        """Of the type of the value `like`."""
        type, width = self.type(like), self.width(like)
        word = _bits(number, width) if width else int(number)
        scalar = self._editor.declare(Op.Constant, word, type=self._shapes.scalar(type).result)
        return self._editor.splat(scalar, self._shapes.lanes(type))

    def with_constant(self, op: Op, value: int, number: float) -> int:
        return self.apply(op, value, self.constant(value, number))

    def by_column(self, change: Callable[[int], int], value: int) -> int:
        """Lets a method work on a matrix too."""
        type = self._shapes.type_of(value)
        if type.op != Op.TypeMatrix:
            return change(value)
        column, count = type.operands
        columns = [change(self._editor.compute(Op.CompositeExtract, column, value, at)) for at in range(count)]
        return self._editor.compute(Op.CompositeConstruct, type.result, *columns)

    def single(self, type: int) -> int:
        """The type of fp32 with as many components."""
        return self._editor.vector(self._editor.declare(Op.TypeFloat, 32), self._shapes.lanes(type))

    def widened(self, value: int) -> int:
        if self.width(value) == 32:
            return value
        return self._editor.compute(Op.FConvert, self.single(self.type(value)), value)

    def nearest_half(self, value: int) -> int:
        """The fp32 value that fp16 without denormals would hold."""
        bits = self._as_bits(value)
        odd = self._masked(self.with_constant(Op.ShiftRightLogical, bits, _BEYOND_HALF), 1)
        magnitude = self._masked(bits, _MAGNITUDE)
        raised = self.with_constant(Op.IAdd, self.apply(Op.IAdd, magnitude, odd), (1 << _BEYOND_HALF - 1) - 1)
        result = self._masked(raised, _OF_HALF)
        for comparison, tested, limit, instead in (
            (Op.ULessThan, result, _bits(SMALLEST_NORMAL[16]), self.constant(bits, 0)),
            (Op.UGreaterThan, result, _bits(_LARGEST_HALF), self.constant(bits, _EXPONENT)),
            (Op.UGreaterThan, magnitude, _EXPONENT, magnitude),  # not a number
        ):
            result = self._select(self._compare(comparison, tested, limit), instead, result)
        signed = self.apply(Op.BitwiseOr, result, self._masked(bits, _SIGN))
        return self._editor.compute(Op.Bitcast, self.type(value), signed)

    def half_toward_zero(self, value: int) -> int:
        """The fp32 value that fp16 would hold. A finite one stays finite."""
        bits = self._as_bits(value)
        magnitude = self._masked(bits, _MAGNITUDE)
        largest = self.constant(bits, _bits(_LARGEST_HALF))
        cut = self.apply(Glsl.UMin, self._masked(magnitude, _OF_HALF), largest)
        cut = self.apply(Op.BitwiseOr, cut, self._masked(bits, _SIGN))
        steps = self.apply(Glsl.Trunc, self.with_constant(Op.FMul, value, 1 / _HALF_DENORMAL))
        denormal = self._as_bits(self.with_constant(Op.FMul, steps, _HALF_DENORMAL))
        result = self._select(self._compare(Op.ULessThan, magnitude, _bits(SMALLEST_NORMAL[16])), denormal, cut)
        result = self._select(self._compare(Op.ULessThan, magnitude, _EXPONENT), result, bits)
        return self._editor.compute(Op.Bitcast, self.type(value), result)

    def short(self, value: int) -> int:
        """The 32-bit integer that 16 bits would hold."""
        signed = self._shapes.scalar(self.type(value)).operands[1]
        extract = Op.BitFieldSExtract if signed else Op.BitFieldUExtract
        return self.apply(extract, value, self._editor.number(0), self._editor.number(16))

    def flushed(self, value: int, below: float) -> int:
        tiny = self._compare(Op.FOrdLessThan, self.apply(Glsl.FAbs, value), below)
        return self._select(tiny, self.with_constant(Op.FMul, value, 0), value)

    def nudged(self, quotient: int, divisor: int, *, larger: bool) -> int:
        """The next float in magnitude. A division by a power of two stays exact, as it is on every GPU."""
        width, wide = self.width(quotient), self.widened(quotient)
        bits, step = self._as_bits(wide), 1 if width == 32 else 1 << _BEYOND_HALF
        magnitude = self._masked(bits, _MAGNITUDE)
        conditions = (
            self._compare(Op.INotEqual, self._masked(self._as_bits(self.widened(divisor)), _FRACTION), 0),
            self._compare(Op.UGreaterThan, magnitude, _bits(SMALLEST_NORMAL[width])),
            self._compare(Op.ULessThan, magnitude, _bits(_LARGEST[width])),
        )
        moved = self.with_constant(Op.IAdd if larger else Op.ISub, bits, step)
        inexact = functools.reduce(functools.partial(self.apply, Op.LogicalAnd), conditions)
        result = self._editor.compute(Op.Bitcast, self.type(wide), self._select(inexact, moved, bits))
        return result if width == 32 else self._editor.compute(Op.FConvert, self.type(quotient), result)

    def _as_bits(self, value: int) -> int:
        type = self._editor.vector(self._editor.uint, self._shapes.lanes(self.type(value)))
        return self._editor.compute(Op.Bitcast, type, value)

    def _masked(self, bits: int, mask: int) -> int:
        return self.with_constant(Op.BitwiseAnd, bits, mask)

    def _compare(self, op: Op, value: int, number: float) -> int:
        type = self._editor.vector(self._editor.boolean, self._shapes.lanes(self.type(value)))
        return self._editor.compute(op, type, value, self.constant(value, number))

    def _select(self, condition: int, then: int, otherwise: int) -> int:
        return self._editor.compute(Op.Select, self.type(then), condition, then, otherwise)
