"""How taint passes through the instructions that only compute. Where in doubt, a result counts as clean."""

import functools
from collections.abc import Callable, Sequence

from ...module.binary import Instruction
from ...module.glsl import Glsl
from ...module.tables.grammar import Op
from ..work import Work
from .values import CLEAN, MOST_SCALARS, Leaf, Tree, Values, part_of, whole

# From the conversions to the derivatives, every operand is a value.
_ARITHMETIC = frozenset((*range(Op.ConvertFToU, Op.FwidthCoarse + 1), Op.Transpose)) - {Op.GenericCastToPtrExplicit}
_MOVES = (Op.CopyObject, Op.CopyLogical, Op.CompositeConstruct, Op.VectorExtractDynamic, Op.VectorInsertDynamic)
_INTEGER_DOTS = (Op.SDot, Op.UDot, Op.SUDot)
_ACROSS = (Op.Dot, Op.Any, Op.All, Op.VectorTimesMatrix, *_INTEGER_DOTS)
_FUNCTIONS_ACROSS = (Glsl.Normalize, Glsl.Cross, Glsl.Reflect, Glsl.Refract, Glsl.FaceForward)
_PACKING = frozenset(function for function in Glsl if function.name.startswith("Pack"))
_SHUFFLES = frozenset(
    op
    for op in Op
    if op.name.startswith(
        ("GroupNonUniformShuffle", "GroupNonUniformBroadcast", "GroupNonUniformQuadS", "GroupNonUniformQuadB")
    )
)
_REDUCTIONS = range(Op.GroupNonUniformIAdd, Op.GroupNonUniformLogicalXor + 1)
_PASSING_POINTERS = (
    Glsl.Modf,
    Glsl.Frexp,
    Glsl.InterpolateAtCentroid,
    Glsl.InterpolateAtSample,
    Glsl.InterpolateAtOffset,
)


def inputs(work: Work, instruction: Instruction) -> Sequence[int]:
    """The values whose taint its result may take."""
    op, operands, *_ = instruction
    if op in _ARITHMETIC or op in _MOVES:
        return operands
    if op in (Op.CompositeInsert, Op.VectorShuffle, *_INTEGER_DOTS):
        return operands[:2]
    if op == Op.CompositeExtract:
        return operands[:1]
    if op == Op.Phi:
        return operands[::2]
    if op in _SHUFFLES:
        return operands[1:2]
    if op in _REDUCTIONS:
        return operands[2:3]
    function = work.shapes.glsl(instruction)
    return operands[2:] if function and function not in _PASSING_POINTERS else ()


class Rules:
    def __init__(self, work: Work, values: Values, taint_of: Callable[[int], Tree]) -> None:
        self._work, self._editor, self._shapes, self._values, self._of = (
            work,
            work.editor,
            work.shapes,
            values,
            taint_of,
        )
        self._merged = {id for each in work.instructions if each.op == Op.BitwiseOr for id in each.operands}

    def result(self, instruction: Instruction) -> Tree:
        op, operands, type, result = instruction
        values, of, given = self._values, self._of, inputs(self._work, instruction)
        if values.count(type) > MOST_SCALARS or not whole(*map(of, given)):
            return CLEAN
        lanes = self._shapes.lanes(type)
        match op:
            case Op.CopyObject | Op.CopyLogical:
                return of(operands[0])
            case Op.CompositeExtract:
                return functools.reduce(part_of, operands[1:], of(operands[0]))
            case Op.CompositeInsert:
                return self._inserted(of(operands[1]), type, operands[2:], of(operands[0]))
            case Op.CompositeConstruct:
                return self._gather([leaf for id in operands for leaf in self._spread(id)], type)
            case Op.VectorShuffle:
                both = [*self._spread(operands[0]), *self._spread(operands[1])]
                return tuple(both[index] if index < len(both) else CLEAN for index in operands[2:])
            case Op.VectorExtractDynamic:
                picked, *others = self._spread(operands[0])
                for lane, leaf in enumerate(others, 1):
                    picked = values.choose(self._is(operands[1], lane), leaf, picked)
                return picked
            case Op.VectorInsertDynamic:
                new, old = whole(of(operands[1])), self._spread(operands[0])
                return tuple(values.choose(self._is(operands[2], lane), new, leaf) for lane, leaf in enumerate(old))
            case Op.Select:
                return self._selected(instruction)
            case Op.BitFieldInsert:  # this and the next fill a word piece by piece, whatever it held
                return of(operands[1])
            case Op.BitwiseAnd if result in self._merged:
                return CLEAN
            case Op.LogicalAnd | Op.LogicalOr | Op.BitwiseAnd | Op.IMul:
                return self._unless_decided(instruction)
            case Op.Transpose:
                scalars, columns = self._spread(operands[0]), self._shapes.definitions[type].operands[1]
                return tuple(tuple(scalars[at::columns]) for at in range(columns))
            case Op.MatrixTimesScalar:
                return self._gather([leaf | whole(of(operands[1])) for leaf in self._spread(operands[0])], type)
            case Op.MatrixTimesVector:
                scalars, vector = self._spread(operands[0]), whole(of(operands[1]))
                return tuple(whole(vector, *scalars[lane::lanes]) for lane in range(lanes))
        if op in _SHUFFLES or op in _REDUCTIONS:
            return self._in_subgroup(instruction, given[0])
        function = self._shapes.glsl(instruction)
        if function in _PACKING or (op == Op.Bitcast and lanes < len(self._spread(operands[0]))):
            return self._least(self._spread(given[0]))  # a part of the word is good
        if lanes < 2 or op in _ACROSS or function in _FUNCTIONS_ACROSS:
            return whole(*map(of, given))
        spread = [self._spread(id) for id in given]
        return tuple(
            whole(*(each[at] if len(each) == lanes else tuple(each) for each in spread)) for at in range(lanes)
        )

    def _spread(self, value: int) -> list[Leaf]:
        type = self._editor.definitions[value].type
        return self._values.spread(self._of(value), type) if self._values.count(type) <= MOST_SCALARS else [CLEAN]

    def _gather(self, scalars: Sequence[Leaf], type: int) -> Tree:
        return self._values.gather(iter(scalars), type)

    def _inserted(self, tree: Tree, type: int, path: Sequence[int], new: Tree) -> Tree:
        parts = self._shapes.parts(type) if path else None
        if not parts:
            return new
        return tuple(
            self._inserted(part_of(tree, at), part, path[1:], new) if at == path[0] else part_of(tree, at)
            for at, part in enumerate(parts)
        )

    def _is(self, index: int, lane: int) -> int:
        return self._editor.compute(
            Op.IEqual, self._editor.boolean, self._work.as_uint(index), self._editor.number(lane)
        )

    def _selected(self, select: Instruction) -> Tree:
        conditions = self._values.components(select.operands[0])
        own, a, b = map(self._spread, select.operands)
        chosen = [
            self._values.choose(conditions[at % len(own)], *both) | own[at % len(own)]
            for at, both in enumerate(zip(a, b, strict=True))
        ]
        return self._gather(chosen, select.type)

    def _unless_decided(self, instruction: Instruction) -> Tree:
        """A clean operand may decide the result alone, as false does in `false && x`."""
        editor, values = self._editor, self._values
        taints, scalars = map(self._spread, instruction.operands), map(values.components, instruction.operands)
        sides = [list(zip(*side, strict=True)) for side in zip(taints, scalars, strict=True)]
        results = []
        for (a, x), (b, y) in zip(*sides, strict=True):
            leaf = a & b if a == b else self._least([a, b])
            for own, other in ((a, y), (b, x)) if a != b else ():
                if own and instruction.op == Op.LogicalOr:
                    leaf |= values.choose(other, CLEAN, own)
                elif own and instruction.op == Op.LogicalAnd:
                    leaf |= values.choose(other, own, CLEAN)
                elif own:
                    zero = editor.compute(Op.IEqual, editor.boolean, other, editor.null(editor.definitions[other].type))
                    leaf |= values.choose(zero, CLEAN, own)
            results.append(leaf)
        return self._gather(results, instruction.type)

    def _least(self, scalars: Sequence[Leaf]) -> Leaf:
        """Tainted only if all are."""
        lesser = functools.partial(self._editor.glsl, Glsl.UMin, self._editor.uint)
        return frozenset([functools.reduce(lesser, map(self._values.id, scalars))]) if all(scalars) else CLEAN

    def _in_subgroup(self, instruction: Instruction, value: int) -> Tree:
        """The taint takes the same way between invocations as the value."""
        editor, op = self._editor, instruction.op
        at = 1 if op in _SHUFFLES else 2
        if op in _REDUCTIONS:
            op = Op.GroupNonUniformUMax
        before, after = instruction.operands[:at], instruction.operands[at + 1 :]
        moved = {
            leaf: frozenset([editor.compute(op, editor.uint, *before, self._values.id(leaf), *after)])
            if leaf
            else CLEAN
            for leaf in dict.fromkeys(self._spread(value))
        }
        return self._gather([moved[leaf] for leaf in self._spread(value)], instruction.type)
