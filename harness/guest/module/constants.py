"""The values of a module's integer and boolean constants, once its specialization constants are set."""

import operator
from collections.abc import Callable, Mapping, Sequence

from .binary import Instruction
from .errors import BadModule
from .tables.grammar import Op

Value = int | tuple["Value", ...]  # a scalar's bits, or the parts of a composite


def _divided(a: int, b: int) -> int:
    """Rounded towards 0. SPIR-V leaves a division by 0 undefined, so 0 is as right as any result."""
    return b and abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_UNSIGNED: dict[int, Callable[..., int]] = {
    Op.UConvert: operator.pos,
    Op.Not: operator.invert,
    Op.IAdd: operator.add,
    Op.ISub: operator.sub,
    Op.IMul: operator.mul,
    Op.UDiv: _divided,
    Op.UMod: lambda a, b: b and a % b,
    Op.ShiftLeftLogical: lambda a, b: a << b % 64,
    Op.ShiftRightLogical: lambda a, b: a >> b % 64,
    Op.BitwiseOr: operator.or_,
    Op.BitwiseXor: operator.xor,
    Op.BitwiseAnd: operator.and_,
    Op.LogicalOr: operator.or_,
    Op.LogicalAnd: operator.and_,
    Op.LogicalNot: operator.not_,
    Op.LogicalEqual: operator.eq,
    Op.LogicalNotEqual: operator.ne,
    Op.IEqual: operator.eq,
    Op.INotEqual: operator.ne,
    Op.ULessThan: operator.lt,
    Op.UGreaterThan: operator.gt,
    Op.ULessThanEqual: operator.le,
    Op.UGreaterThanEqual: operator.ge,
    Op.Select: lambda condition, a, b: a if condition else b,
}
_SIGNED: dict[int, Callable[..., int]] = {
    Op.SConvert: operator.pos,
    Op.SNegate: operator.neg,
    Op.SDiv: _divided,
    Op.SRem: lambda a, b: b and a - b * _divided(a, b),
    Op.SMod: lambda a, b: b and a % b,
    Op.ShiftRightArithmetic: lambda a, b: a >> b % 64,
    Op.SLessThan: operator.lt,
    Op.SGreaterThan: operator.gt,
    Op.SLessThanEqual: operator.le,
    Op.SGreaterThanEqual: operator.ge,
}


class Constants:
    """`given` has the bytes of specialization constants, by the id of the instruction that declares each."""

    def __init__(self, definitions: Mapping[int, Instruction], given: Mapping[int, bytes]) -> None:
        self._definitions, self._given = definitions, given
        self._values: dict[int, Value] = {}

    def integer(self, id: int) -> int:
        return _scalar(self.value(id))

    def integers(self, id: int) -> tuple[int, ...]:
        return tuple(map(_scalar, _parts(self.value(id))))

    def value(self, id: int) -> Value:
        if id not in self._values:
            self._values[id] = self._evaluate(self._definitions[id])
        return self._values[id]

    def _evaluate(self, constant: Instruction) -> Value:
        given = self._given.get(constant.result)
        match constant.op:
            case Op.ConstantTrue | Op.ConstantFalse | Op.SpecConstantTrue | Op.SpecConstantFalse:
                return int(constant.op in (Op.ConstantTrue, Op.SpecConstantTrue) if given is None else any(given))
            case Op.Constant | Op.SpecConstant:
                default = sum(word << 32 * index for index, word in enumerate(constant.operands))
                return (default if given is None else int.from_bytes(given, "little")) % self._modulus(constant.type)
            case Op.ConstantComposite | Op.SpecConstantComposite:
                return tuple(map(self.value, constant.operands))
            case Op.ConstantNull | Op.Undef:
                kind = self._definitions[constant.type]
                return (0,) * min(kind.operands[1], 1024) if kind.op == Op.TypeVector else 0
            case Op.SpecConstantOp:
                return self._operation(constant.operands[0], constant.operands[1:], constant.type)
        raise _unknown(constant.op)

    def _operation(self, op: int, operands: Sequence[int], type: int) -> Value:
        match op:
            case Op.CompositeExtract:
                value = self.value(operands[0])
                for index in operands[1:]:
                    value = _parts(value)[index]
                return value
            case Op.CompositeInsert:
                return _inserted(self.value(operands[1]), operands[2:], self.value(operands[0]))
            case Op.VectorShuffle:
                both = (*self.integers(operands[0]), *self.integers(operands[1]))
                return tuple(0 if index == 0xFFFFFFFF else both[index] for index in operands[2:])
            case Op.Select if isinstance(condition := self.value(operands[0]), int):
                return self.value(operands[1 if condition else 2])
        if op not in _UNSIGNED and op not in _SIGNED:
            raise _unknown(op)
        moduli = [self._modulus(self._definitions[id].type) for id in operands]

        def apply(*bits: int) -> int:
            if op in _SIGNED:
                bits = tuple(n - modulus * (2 * n >= modulus) for n, modulus in zip(bits, moduli, strict=True))
            return (_SIGNED.get(op) or _UNSIGNED[op])(*bits) % self._modulus(type)

        if self._definitions[type].op == Op.TypeVector:
            return tuple(map(apply, *map(self.integers, operands)))
        return apply(*map(self.integer, operands))

    def _modulus(self, type: int) -> int:
        kind = self._definitions[type]
        if kind.op == Op.TypeVector:
            return self._modulus(kind.operands[0])
        return 2 if kind.op == Op.TypeBool else 1 << min(kind.operands[0], 64)


def _scalar(value: Value) -> int:
    if not isinstance(value, int):
        raise BadModule("a composite constant stands where a number must")
    return value


def _parts(value: Value) -> tuple[Value, ...]:
    if isinstance(value, int):
        raise BadModule("a number stands where a composite constant must")
    return value


def _inserted(whole: Value, path: Sequence[int], part: Value) -> Value:
    if not path:
        return part
    parts = list(_parts(whole))
    parts[path[0]] = _inserted(parts[path[0]], path[1:], part)
    return tuple(parts)


def _unknown(op: int) -> BadModule:
    name = next((f"Op{each.name}" for each in Op if each == op), f"opcode {op}")
    return BadModule(f"a size depends on {name}, which the harness cannot work out, so it cannot check the limits")
