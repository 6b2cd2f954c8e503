"""The instructions whose result may be undefined, or may have overflowed, and the condition under which it is."""

import struct
from collections.abc import Callable
from typing import NamedTuple

from ...module.binary import Instruction
from ...module.glsl import Glsl
from ...module.tables.grammar import BuiltIn, Capability, ExecutionModel, Op, Scope, StorageClass
from ..work import Work
from .values import CERTAIN, OVERFLOW

_SHIFTS = (Op.ShiftLeftLogical, Op.ShiftRightLogical, Op.ShiftRightArithmetic)
_DERIVATIVES = frozenset(
    op for op in Op if op.name.startswith(("DPd", "Fwidth", "ImageQueryLod")) or op.name.endswith("ImplicitLod")
)
_GROWING = frozenset((
    *(Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FConvert, Op.ConvertSToF, Op.ConvertUToF, Op.Dot),
    *(Op.VectorTimesScalar, Op.VectorTimesMatrix, Op.MatrixTimesVector),
))  # fmt: skip
_GROWING_FUNCTIONS = (Glsl.Exp, Glsl.Exp2, Glsl.Pow, Glsl.Fma, Glsl.Sinh, Glsl.Cosh, Glsl.Length, Glsl.Distance)
_DOMAINS = {
    Glsl.Sqrt: (Op.FOrdLessThan, "the square root of a negative number"),
    Glsl.InverseSqrt: (Op.FOrdLessThanEqual, "inversesqrt of a number that is not above 0"),
    Glsl.Log: (Op.FOrdLessThanEqual, "the logarithm of a number that is not above 0"),
    Glsl.Log2: (Op.FOrdLessThanEqual, "the logarithm of a number that is not above 0"),
}
_HALF_ROUNDS_TO_INFINITY = 65520
_FORMATS = {16: "e", 32: "f", 64: "d"}


class Origin(NamedTuple):
    check: str
    rank: int
    text: str  # what the value is
    operand: int  # the one to blame
    condition: Callable[[], int]  # makes a boolean for each component of the result, or one for all


class Origins:
    def __init__(self, work: Work) -> None:
        self._work, self._editor, self._shapes = work, work.editor, work.shapes
        # lavapipe leaves a demoted invocation out of a ballot, though it still takes part in derivatives.
        demotes = any(each.op == Op.DemoteToHelperInvocation for each in work.instructions)
        self._sees_quads = work.model == ExecutionModel.Fragment and not demotes
        self._started = 0  # the variable with the invocations that the subgroup started with

    def of(self, instruction: Instruction) -> list[Origin]:
        if not instruction.type or not self._shapes.lanes(instruction.type):
            return []
        found = [self._undefined(instruction) if "undefined" in self._work.checks else None]
        found.append(self._overflow(instruction) if "precision" in self._work.checks else None)
        return [origin for origin in found if origin]

    def begin(self) -> None:
        if self._started:
            self._editor.emit(Op.Store, self._started, self._active())

    def _undefined(self, instruction: Instruction) -> Origin | None:
        op, operands, type, _ = instruction
        function, arguments = self._shapes.glsl(instruction), operands[2:]

        def origin(text: str, operand: int, condition: Callable[[], int]) -> Origin:
            return Origin("undefined", CERTAIN, text, operand, condition)

        if op in _SHIFTS:
            width, amount = self._shapes.scalar(type).operands[0], self._shapes.literal(operands[1])
            if amount is None or amount >= width:
                text = f"a shift by {width} bits or more"
                return origin(text, operands[1], lambda: self._compare(Op.UGreaterThanEqual, operands[1], width))
        elif op in (Op.SRem, Op.SMod):
            text = "a signed remainder with a negative operand"
            return origin(text, operands[0], lambda: self._join(Op.LogicalOr, *map(self._negative, operands)))
        elif op in (Op.ConvertFToS, Op.ConvertFToU) and self._is_float(operands[0]):
            text = "a float converted to an integer type that cannot hold it"
            return origin(text, operands[0], lambda: self._unconvertible(instruction))
        elif function in _DOMAINS:
            comparison, text = _DOMAINS[function]
            return origin(text, arguments[0], lambda: self._compare(comparison, arguments[0], 0))
        elif function == Glsl.Pow:
            text = "pow of a negative number, or of 0 with an exponent that is not above 0"
            return origin(text, arguments[0], lambda: self._outside_pow(*arguments))
        elif function == Glsl.Atan2:
            return origin(
                "atan of 0 and 0", arguments[0], lambda: self._join(Op.LogicalAnd, *map(self._zero, arguments))
            )
        elif function in (Glsl.Asin, Glsl.Acos):
            text = f"{function.name.lower()} of a number outside -1 to 1"
            return origin(text, arguments[0], lambda: self._beyond_one(arguments[0]))
        elif op in _DERIVATIVES and self._sees_quads:
            return origin("a derivative that only part of its quad executes", operands[0], self._broken_quad)
        return None

    def _overflow(self, instruction: Instruction) -> Origin | None:
        function = self._shapes.glsl(instruction)
        if function == Glsl.PackHalf2x16:
            pair = instruction.operands[2]
            return Origin(
                "precision", OVERFLOW, "a half from a number too large for fp16", pair, lambda: self._too_large(pair)
            )
        if self._shapes.float_bits(instruction.type) != 16:
            return None
        if instruction.op not in _GROWING and function not in _GROWING_FUNCTIONS:
            return None
        operands, editor = instruction.operands[2 if function else 0 :], self._editor

        def condition() -> int:
            result = self.is_infinite(instruction.result)
            lanes = self._shapes.lanes(instruction.type)
            for operand in operands:
                if self._is_float(operand) and self._shapes.lanes(editor.definitions[operand].type):
                    infinite = self.is_infinite(operand)
                    if (own := self._shapes.lanes(editor.definitions[operand].type)) != lanes:
                        some = editor.compute(Op.Any, editor.boolean, infinite) if own > 1 else infinite
                        many = editor.vector(editor.boolean, lanes)
                        infinite = editor.compute(Op.CompositeConstruct, many, *[some] * lanes) if lanes > 1 else some
                    result = self._join(Op.LogicalAnd, result, self._join(Op.LogicalNot, infinite))
            if instruction.op == Op.FDiv:
                result = self._join(Op.LogicalAnd, result, self._join(Op.LogicalNot, self._zero(operands[1])))
            return result

        return Origin("precision", OVERFLOW, "an operation that overflows fp16", operands[0], condition)

    def _too_large(self, pair: int) -> int:
        large = self._compare(Op.FOrdGreaterThanEqual, self._magnitude(pair), _HALF_ROUNDS_TO_INFINITY)
        each = self._join(Op.LogicalAnd, large, self._join(Op.LogicalNot, self.is_infinite(pair)))
        return self._editor.compute(Op.Any, self._editor.boolean, each)

    def is_infinite(self, value: int) -> int:
        """Or not a number."""
        return self._compare(Op.FUnordGreaterThanEqual, self._magnitude(self._widened(value)), float("inf"))

    def _widened(self, value: int) -> int:
        """A module that may only store halves cannot compare them."""
        editor, type = self._editor, self._editor.definitions[value].type
        if self._shapes.float_bits(type) != 16:
            return value
        return editor.compute(
            Op.FConvert, editor.vector(editor.declare(Op.TypeFloat, 32), self._shapes.lanes(type)), value
        )

    def _magnitude(self, value: int) -> int:
        return self._editor.glsl(Glsl.FAbs, self._editor.definitions[value].type, value)

    def _is_float(self, value: int) -> bool:
        return bool(self._shapes.float_bits(self._editor.definitions[value].type))

    def _compare(self, op: Op, value: int, number: float) -> int:
        editor, type = self._editor, self._editor.definitions[value].type
        scalar, lanes = self._shapes.scalar(type), self._shapes.lanes(type)
        bits = scalar.operands[0]
        data = struct.pack(f"<{_FORMATS[bits]}", number) if scalar.op == Op.TypeFloat else struct.pack("<Q", number)
        words = struct.unpack("<II", data.ljust(8, b"\0"))[: 1 + (bits > 32)]
        constant = editor.splat(editor.declare(Op.Constant, *words, type=scalar.result), lanes)
        return editor.compute(op, editor.vector(editor.boolean, lanes), value, constant)

    def _join(self, op: Op, *conditions: int) -> int:
        return self._editor.compute(op, self._editor.definitions[conditions[0]].type, *conditions)

    def _negative(self, value: int) -> int:
        return self._compare(Op.SLessThan, value, 0)

    def _zero(self, value: int) -> int:
        return self._compare(Op.FOrdEqual, value, 0)

    def _beyond_one(self, value: int) -> int:
        return self._compare(Op.FOrdGreaterThan, self._magnitude(value), 1)

    def _outside_pow(self, base: int, exponent: int) -> int:
        pole = self._join(Op.LogicalAnd, self._zero(base), self._compare(Op.FOrdLessThanEqual, exponent, 0))
        return self._join(Op.LogicalOr, self._compare(Op.FOrdLessThan, base, 0), pole)

    def _unconvertible(self, conversion: Instruction) -> int:
        value, signed = self._widened(conversion.operands[0]), conversion.op == Op.ConvertFToS
        end = 2.0 ** (self._shapes.scalar(conversion.type).operands[0] - signed)
        whole = self._editor.glsl(Glsl.Trunc, self._editor.definitions[value].type, value)
        below = self._compare(Op.FUnordLessThan, whole, -end if signed else 0)
        return self._join(Op.LogicalOr, below, self._compare(Op.FOrdGreaterThanEqual, whole, end))

    def _active(self) -> int:
        """A bit for each invocation of the subgroup that runs this. Software drivers have at most 32."""
        editor = self._editor
        editor.require(Capability.GroupNonUniformBallot, version=(1, 3))
        true = editor.declare(Op.ConstantTrue, type=editor.boolean)
        ballot = editor.compute(
            Op.GroupNonUniformBallot, editor.vector(editor.uint, 4), editor.number(Scope.Subgroup), true
        )
        return editor.compute(Op.CompositeExtract, editor.uint, ballot, 0)

    def _broken_quad(self) -> int:
        editor, uint = self._editor, self._editor.uint
        self._started = self._started or editor.variable(StorageClass.Private, uint)
        absent = editor.compute(
            Op.BitwiseAnd, uint, editor.load(self._started), editor.compute(Op.Not, uint, self._active())
        )
        first = editor.compute(
            Op.BitwiseAnd, uint, editor.builtin(BuiltIn.SubgroupLocalInvocationId), editor.number(28)
        )
        quad = editor.compute(Op.BitFieldUExtract, uint, absent, first, editor.number(4))
        return editor.compute(Op.INotEqual, editor.boolean, quad, editor.number(0))
