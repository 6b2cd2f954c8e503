"""The faults that one instruction can be given."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..module.binary import Instruction, Module
from ..module.editor import Editor
from ..module.glsl import Glsl
from ..module.shapes import Shapes
from ..module.tables.grammar import Decoration, Op, StorageClass
from ..protocol.checks import FaultKind
from .live import CHAINS, base_of, is_private
from .wording import Wording


def _pairs(text: str) -> list[list[str]]:
    return [pair.split(">") for pair in text.split()]


_OPERATORS = {
    Op[old]: Op[new]
    for old, new in _pairs(
        "IAdd>ISub ISub>IAdd IMul>IAdd SDiv>IMul UDiv>IMul SMod>SDiv SRem>SDiv UMod>UDiv SNegate>CopyObject"
        " FAdd>FSub FSub>FAdd FMul>FAdd FDiv>FMul FMod>FDiv FRem>FDiv FNegate>CopyObject"
        " ShiftLeftLogical>ShiftRightLogical ShiftRightLogical>ShiftLeftLogical ShiftRightArithmetic>ShiftLeftLogical"
        " BitwiseAnd>BitwiseOr BitwiseOr>BitwiseAnd BitwiseXor>BitwiseOr LogicalAnd>LogicalOr LogicalOr>LogicalAnd"
    )
}
_FUNCTIONS = {
    Glsl[old]: Glsl[new]
    for pair in _pairs("FMin>FMax SMin>SMax UMin>UMax NMin>NMax Floor>Ceil Sin>Cos Exp>Exp2 Log>Log2 Sqrt>InverseSqrt")
    for old, new in (pair, reversed(pair))
}
# Each comparison is turned round. One of integers is also moved by one; one of floats would hardly ever differ.
_ORDERS = {"LessThan": "GreaterThanEqual", "LessThanEqual": "GreaterThan"}
_COMPARISONS = [
    (Op[old], Op[new])
    for pair in (
        *(("IEqual", "INotEqual"), ("FOrdEqual", "FUnordNotEqual"), ("FUnordEqual", "FOrdNotEqual")),
        *((kind + old, kind + new) for kind in ("S", "U", "FOrd") for old, new in _ORDERS.items()),
        *((f"{kind}{order}Than", f"{kind}{order}ThanEqual") for kind in "SU" for order in ("Less", "Greater")),
    )
    for old, new in (pair, reversed(pair))
]
# With this second operand, the other operator gives the same.
_NEUTRAL: dict[int, int] = {Op.SDiv: 1, Op.UDiv: 1} | dict.fromkeys(
    (Op.IAdd, Op.ISub, Op.ShiftLeftLogical, Op.ShiftRightLogical, Op.ShiftRightArithmetic, Op.BitwiseXor), 0
)
# `x < 5` with a constant that is too large by one is `x <= 5`, which is a fault of its own.
_MOVED = (Op.SLessThan, Op.ULessThan, Op.SGreaterThanEqual, Op.UGreaterThanEqual)
COMPUTING = frozenset((*_OPERATORS, *(old for old, _ in _COMPARISONS), Op.VectorTimesScalar, Op.Select))
_ALL_VALUES = COMPUTING | {Op.CompositeConstruct, Op.ReturnValue, Op.Bitcast, *range(Op.ConvertFToU, Op.FConvert + 1)}
_CONSTANTS = (Op.Constant, Op.ConstantComposite, Op.SpecConstantOp, Op.SpecConstantComposite)
_SWITCHES = (Op.SpecConstantTrue, Op.SpecConstantFalse, Op.SpecConstantOp)
_ONE = {16: (0x3C00,), 32: (0x3F800000,), 64: (0, 0x3FF00000)}


class Change(NamedTuple):
    kind: FaultKind
    text: str
    # Gives what takes the instruction's place, after any code that it needs. OpNop drops the instruction.
    make: Callable[[Editor], Instruction]
    swapped: tuple[int, int] | None = None  # a constant, and the one that is read in its place


class Changes:
    def __init__(self, module: Module) -> None:
        self._definitions = module.definitions
        self._shapes = Shapes(module, module.definitions)
        self.wording = Wording(module, self._shapes)
        ids = sorted((number, id) for (id, mark), number in self._shapes.marks.items() if mark == Decoration.SpecId)
        # Those with no name are the sizes of the workgroup, or the module has no names at all.
        named = {each.operands[0] for each in module.declarations if each.op == Op.Name}
        specials = [id for _, id in ids if self._definitions[id].op == Op.SpecConstant]
        self._specials = [id for id in specials if id in named] or specials

    def of(self, instruction: Instruction) -> Iterator[Change]:
        for find in (self._operators, self._operands, self._indices, self._push_constants, self._stores):
            yield from find(instruction)

    def _becomes(self, kind: FaultKind, old: Instruction, new: Instruction) -> Change:
        return Change(
            kind, f"`{self.wording.instruction(old)}` became `{self.wording.instruction(new)}`", lambda _: new
        )

    def _operators(self, each: Instruction) -> Iterator[Change]:
        if each.op in _OPERATORS and self._shapes.lanes(each.type):
            if each.op not in _NEUTRAL or self._shapes.literal(each.operands[1]) != _NEUTRAL[each.op]:
                yield self._becomes("operator", each, each._replace(op=_OPERATORS[Op(each.op)]))
        elif (function := self._shapes.glsl(each)) in _FUNCTIONS:
            operands = (each.operands[0], _FUNCTIONS[function], *each.operands[2:])
            yield self._becomes("operator", each, each._replace(operands=operands))
        elif each.op in COMPUTING:
            yield from (
                self._becomes("comparison", each, each._replace(op=new)) for old, new in _COMPARISONS if old == each.op
            )

    def _value_places(self, each: Instruction) -> range:
        """The operands that may be any value of their type."""
        if each.op in _ALL_VALUES:
            return range(len(each.operands))
        if each.op == Op.Store:
            return range(1, 2)
        if each.op == Op.BranchConditional:
            return range(1)
        if each.op == Op.FunctionCall:
            return range(1, len(each.operands))
        return range(2, len(each.operands)) if self._shapes.glsl(each) else range(0)

    def _operands(self, each: Instruction) -> Iterator[Change]:
        places = self._value_places(each)

        def using(old: int, value: Callable[[Editor], int], editor: Editor) -> Instruction:
            new = value(editor)
            operands = (new if at in places and id == old else id for at, id in enumerate(each.operands))
            return each._replace(operands=tuple(operands))

        for id in dict.fromkeys(each.operands[at] for at in places):
            given = self._definitions[id]
            if given.op not in (*_CONSTANTS, *_SWITCHES, Op.SpecConstant) or not self._shapes.lanes(given.type):
                continue
            name, within = self.wording.value(id, 1), self.wording.within(each)
            if self._shapes.scalar(given.type).op == Op.TypeBool:
                if given.op in _SWITCHES:
                    make = functools.partial(using, id, functools.partial(_negated, given))
                    yield Change("comparison", f"`{name}` became its opposite", make)
            elif other := _neighbour(self._specials, id, lambda id: self._definitions[id].type):
                text = f"`{self.wording.value(other)}` is read for `{name}`{within}"
                yield Change(
                    "neighbour", text, functools.partial(using, id, functools.partial(_same, other)), (id, other)
                )
            elif each.op in _MOVED and id == each.operands[1]:
                continue
            elif self._shapes.scalar(given.type).op == Op.TypeInt or self._shapes.float_bits(given.type):
                make = functools.partial(using, id, functools.partial(_one_more, self._shapes, given))
                yield Change("constant", f"`{name}` is too large by one{within}", make)

    def _indices(self, each: Instruction) -> Iterator[Change]:
        """A fixed last index moves on by one, and from the last part to the first."""
        if (each.op not in CHAINS and each.op != Op.CompositeExtract) or len(each.operands) < 2:
            return
        chain, type = each.op in CHAINS, self._shapes.type_of(each.operands[0])
        numbers = [self._shapes.literal(id) if chain else id for id in each.operands[1:]]
        type = self._definitions[type.operands[1]] if chain else type
        for number in numbers[:-1]:
            type = self._definitions[type.operands[(number or 0) if type.op == Op.TypeStruct else 0]]
        count = len(self._shapes.parts(type.result) or ())
        if numbers[-1] is None or type.op == Op.TypeStruct or (count < 2 and type.op != Op.TypeRuntimeArray):
            return
        next_one = (numbers[-1] + 1) % count if count else numbers[-1] + 1

        def make(editor: Editor) -> Instruction:
            return each._replace(operands=(*each.operands[:-1], editor.number(next_one) if chain else next_one))

        part = f".{'xyzw'[next_one]}" if type.op == Op.TypeVector and next_one < 4 else f"[{next_one}]"
        yield Change("constant", f"`{self.wording.instruction(each)}` ends in `{part}` instead", make)

    def _push_constants(self, each: Instruction) -> Iterator[Change]:
        chain = self._definitions[each.operands[0]] if each.op == Op.Load else each
        if each.op != Op.Load or chain.op not in CHAINS or len(chain.operands) != 2:
            return
        block = self._shapes.type_of(chain.operands[0])
        if block.operands[0] != StorageClass.PushConstant or self._definitions[block.operands[1]].op != Op.TypeStruct:
            return
        types, number = self._definitions[block.operands[1]].operands, self._shapes.literal(chain.operands[1]) or 0
        other = _neighbour([*range(1, len(types) + 1)], number + 1, lambda place: types[place - 1])
        if not other or not self._shapes.lanes(each.type) or self._shapes.scalar(each.type).operands[0] != 32:
            return

        def make(editor: Editor) -> Instruction:
            pointer = editor.compute(chain.op, chain.type, chain.operands[0], editor.number(other - 1))
            return each._replace(operands=(pointer, *each.operands[1:]))

        name = self.wording.member(block.operands[1], other - 1)
        yield Change("neighbour", f"`{name}` is read for `{self.wording.instruction(each)}`", make)

    def _stores(self, each: Instruction) -> Iterator[Change]:
        base = base_of(each.operands[0], self._definitions) if each.op == Op.Store else None
        if each.op == Op.ImageWrite or (base and not is_private(base) and base.op != Op.FunctionParameter):
            text = f"`{self.wording.instruction(each)}` is dropped"
            yield Change("store", text, lambda _: Instruction(Op.Nop))


def _neighbour(row: list[int], own: int, type_of: Callable[[int], int]) -> int | None:
    """The next one if it has the same type, or else the one before."""
    if own not in row:
        return None
    at = row.index(own)
    return next(
        (each for each in (*row[at + 1 : at + 2], *row[max(0, at - 1) : at]) if type_of(each) == type_of(own)), None
    )


def _same(id: int, editor: Editor) -> int:
    return id


def _negated(given: Instruction, editor: Editor) -> int:
    return editor.compute(Op.LogicalNot, given.type, given.result)


def _one_more(shapes: Shapes, given: Instruction, editor: Editor) -> int:
    scalar, bits = shapes.scalar(given.type), shapes.float_bits(given.type)
    words = _ONE[bits] if bits else (1, 0) if scalar.operands[0] > 32 else (1,)
    one = editor.splat(editor.declare(Op.Constant, *words, type=scalar.result), shapes.lanes(given.type))
    return editor.compute(Op.FAdd if bits else Op.IAdd, given.type, given.result, one)
