"""The operations that take values from other invocations, for subgroups that span several of the driver's vectors."""

import struct
from array import array
from collections.abc import Callable, Sequence

from ....module.errors import BadModule
from ....module.glsl import Glsl
from ....module.tables.grammar import BuiltIn, Capability, Op, Scope, StorageClass
from .layout import CLUSTERED, REDUCE, Layout
from .meetings import Meetings
from .uses import ARITHMETIC, FROM_A_LANE
from .words import Words

# For each of ARITHMETIC, what it does to two values.
_STEPS: dict[int, Op | Glsl] = dict(
    zip(
        ARITHMETIC,
        (
            *(Op.IAdd, Op.FAdd, Op.IMul, Op.FMul, Glsl.SMin, Glsl.UMin, Glsl.NMin, Glsl.SMax, Glsl.UMax, Glsl.NMax),
            *(Op.BitwiseAnd, Op.BitwiseOr, Op.BitwiseXor, Op.LogicalAnd, Op.LogicalOr, Op.LogicalNotEqual),
        ),
        strict=True,
    )
)
_FIRST = Op.GroupNonUniformBroadcastFirst
_EQUAL: dict[int, Op] = {Op.TypeInt: Op.IEqual, Op.TypeFloat: Op.FOrdEqual, Op.TypeBool: Op.LogicalEqual}


class Operations:
    """One operation, at this position and for this layout. `folds` keeps the functions that all of them share."""

    def __init__(
        self,
        words: Words,
        meetings: Meetings,
        folds: dict[tuple[int, int], int],
        layout: Layout,
        position: Callable[[], int],
    ) -> None:
        self._words, self._editor, self._meetings = words, words.editor, meetings
        self._folds, self._layout, self._position = folds, layout, position

    def result(self, op: int, type: int, operands: Sequence[int]) -> int:
        """`operands` are those after the scope. A loop of one turn keeps the meeting and the reading together."""
        editor, function = self._editor, self._editor.new_id()
        editor.require(Capability.GroupNonUniformArithmetic)
        editor.require(Capability.GroupNonUniformBallot)
        first, end = (1, 2) if op in ARITHMETIC else (0, len(operands))  # the others are a literal and a constant
        values = operands[first:end]
        with editor.function(function, type, *(editor.definitions[value].type for value in values)) as given:
            result = editor.compute(Op.Variable, editor.pointer(StorageClass.Function, type), StorageClass.Function)
            with editor.loop(editor.number(1)):
                editor.emit(Op.Store, result, self._value(op, (*operands[:first], *given, *operands[end:])))
            editor.emit(Op.ReturnValue, editor.load(result))
        return editor.compute(Op.FunctionCall, type, function, *values)

    def _value(self, op: int, operands: Sequence[int]) -> int:
        words, editor = self._words, self._editor
        if op in FROM_A_LANE:
            return self._from_lane(operands[0], self._source(op, *map(words.work.as_uint, operands[1:])))
        if op in ARITHMETIC:
            return self._arithmetic(op, *operands)
        match op:
            case Op.GroupNonUniformElect:
                return words.test(Op.IEqual, self._combined(_FIRST, words.index()), words.index())
            case Op.GroupNonUniformAll:
                return self._combined(Op.GroupNonUniformLogicalAnd, operands[0])
            case Op.GroupNonUniformAny:
                return self._combined(Op.GroupNonUniformLogicalOr, operands[0])
            case Op.GroupNonUniformAllEqual:
                return self._combined(Op.GroupNonUniformLogicalAnd, self._equals_first(operands[0]))
            case Op.GroupNonUniformBallot:
                own, none = self._layout.builtin(BuiltIn.SubgroupEqMask), words.spread(editor.number(0), 4)
                return self._combined(Op.GroupNonUniformBitwiseOr, words.choose(operands[0], own, none))
        return self._combined(_FIRST, operands[0])

    def _source(self, op: int, given: int, cluster: int = 0) -> int:
        words, lane = self._words, self._layout.lane()
        match op:
            case Op.GroupNonUniformShuffleXor:
                return words.of(Op.BitwiseXor, lane, given)
            case Op.GroupNonUniformShuffleUp:
                return words.of(Op.ISub, lane, given)
            case Op.GroupNonUniformShuffleDown:
                return words.of(Op.IAdd, lane, given)
            case Op.GroupNonUniformRotateKHR:
                span = cluster or self._editor.number(self._layout.size)
                first = words.of(Op.ISub, lane, words.of(Op.UMod, lane, span))
                return words.of(Op.IAdd, first, words.of(Op.UMod, words.of(Op.IAdd, lane, given), span))
        return given

    def _from_lane(self, value: int, lane: int) -> int:
        words, type = self._words, self._editor.definitions[value].type
        stamp = self._meetings.offer(self._position(), words.index(), value)
        first = words.of(Op.ISub, words.index(), self._layout.lane())
        offered, taken = self._meetings.take(stamp, words.of(Op.IAdd, first, lane), type)
        inside = words.test(Op.ULessThan, lane, self._layout.filled())
        return words.choose(words.test(Op.LogicalAnd, offered, inside), taken, self._undefined(type))

    def _undefined(self, type: int) -> int:
        """What an inactive lane gives. Zero would hide in a sum, and NaN in a maximum."""
        editor, scalar = self._editor, self._words.shapes.scalar(type)
        if scalar.op == Op.TypeBool:
            return editor.splat(editor.declare(Op.ConstantTrue, type=scalar.result), self._words.shapes.lanes(type))
        size = scalar.operands[0] // 8
        data = struct.pack({2: "e", 4: "f", 8: "d"}[size], 12345) if scalar.op == Op.TypeFloat else b"\x5b" * size
        constant = editor.declare(Op.Constant, *array("I", data.ljust(4, b"\0")), type=scalar.result)
        return editor.splat(constant, self._words.shapes.lanes(type))

    def _equals_first(self, value: int) -> int:
        editor, shapes, type = self._editor, self._words.shapes, self._editor.definitions[value].type
        lanes, first = shapes.lanes(type), self._combined(_FIRST, value)
        equal = editor.compute(_EQUAL[shapes.scalar(type).op], editor.vector(editor.boolean, lanes), value, first)
        return self._words.test(Op.All, equal) if lanes > 1 else equal

    def _native(self, op: int, value: int, scan: int = REDUCE, *cluster: int) -> int:
        editor, operands = self._editor, (value,) if op == _FIRST else (scan, value, *cluster)
        return editor.compute(op, editor.definitions[value].type, editor.number(Scope.Subgroup), *operands)

    def _arithmetic(self, op: int, scan: int, value: int, cluster: int = 0) -> int:
        words, native = self._words, self._editor.number(self._words.native)
        if scan > CLUSTERED:
            raise BadModule("it has a partitioned subgroup operation")
        if scan != CLUSTERED:
            return self._combined(op, value, scan)
        size = words.work.as_uint(cluster)  # it may be specialized
        wide = self._combined(op, value, span=words.greatest(words.least(size, self._layout.filled()), native))
        return words.choose(words.test(Op.ULessThan, size, native), self._native(op, value, scan, cluster), wide)

    def _combined(self, op: int, value: int, scan: int = REDUCE, span: int = 0) -> int:
        """Each vector offers what the driver makes of its own lanes, and then takes those of the others."""
        words, editor, type = self._words, self._editor, self._editor.definitions[value].type
        span, own, whole = span or self._layout.filled(), words.first_of_vector(), self._native(op, value)
        start = whole if scan == REDUCE else self._native(op, value, scan)
        stamp = self._meetings.offer(self._position(), own, whole)
        first = words.of(Op.ISub, own, words.of(Op.UMod, own, span))
        end = words.least(words.of(Op.IAdd, first, span), words.invocations()) if scan == REDUCE else own
        count = words.rounded_up(words.of(Op.ISub, end, first), editor.number(words.native))
        begun = editor.declare(Op.ConstantFalse if scan == REDUCE else Op.ConstantTrue, type=editor.boolean)
        return editor.compute(Op.FunctionCall, type, self._fold(op, type), stamp, first, count, start, begun)

    def _fold(self, op: int, type: int) -> int:
        """A function that combines the offers of `count` vectors, and with them `start` if it has `begun`."""
        if (op, type) in self._folds:
            return self._folds[op, type]
        words, editor, uint = self._words, self._editor, self._editor.uint
        id = self._folds[op, type] = editor.new_id()
        with editor.function(id, type, editor.vector(uint, 2), uint, uint, type, editor.boolean) as given:
            stamp, first, count, *initial = given
            total, begun = (
                editor.compute(Op.Variable, editor.pointer(StorageClass.Function, each), StorageClass.Function)
                for each in (type, editor.boolean)
            )
            for variable, value in zip((total, begun), initial, strict=True):
                editor.emit(Op.Store, variable, value)
            with editor.loop(count) as turn:
                slot = words.of(Op.IAdd, first, words.of(Op.IMul, turn, editor.number(words.native)))
                offered, part = self._meetings.take(stamp, slot, type)
                old, had = editor.load(total), editor.load(begun)
                new = words.choose(had, self._step(op, old, part), part)
                editor.emit(Op.Store, total, words.choose(offered, new, old))
                editor.emit(Op.Store, begun, words.test(Op.LogicalOr, had, offered))
            editor.emit(Op.ReturnValue, editor.load(total))
        return id

    def _step(self, op: int, earlier: int, later: int) -> int:
        if op == _FIRST:
            return earlier
        if isinstance(step := _STEPS[op], Glsl):
            return self._editor.glsl(step, self._editor.definitions[earlier].type, earlier, later)
        return self._words.of(step, earlier, later)
