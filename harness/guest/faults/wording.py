"""An instruction as it may have stood in the source. Types are left out, so all variants of a shader read alike."""

import struct

from ..module.binary import Instruction, Module
from ..module.places import names_of
from ..module.shapes import Shapes
from ..module.tables.grammar import Op
from .live import CHAINS

_SIGNS = {
    "+": "IAdd FAdd",
    "-": "ISub FSub",
    "*": "IMul FMul VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix",
    "/": "SDiv UDiv FDiv",
    "%": "SMod UMod SRem FMod FRem",
    "<<": "ShiftLeftLogical",
    ">>": "ShiftRightLogical ShiftRightArithmetic",
    "&": "BitwiseAnd",
    "|": "BitwiseOr",
    "^": "BitwiseXor",
    "&&": "LogicalAnd",
    "||": "LogicalOr",
    "==": "IEqual FOrdEqual FUnordEqual",
    "!=": "INotEqual FOrdNotEqual FUnordNotEqual",
    "<": "SLessThan ULessThan FOrdLessThan",
    "<=": "SLessThanEqual ULessThanEqual FOrdLessThanEqual",
    ">": "SGreaterThan UGreaterThan FOrdGreaterThan",
    ">=": "SGreaterThanEqual UGreaterThanEqual FOrdGreaterThanEqual",
}
_INFIX: dict[int, str] = {Op[name]: sign for sign, names in _SIGNS.items() for name in names.split()}
_PREFIX: dict[int, str] = {Op.SNegate: "-", Op.FNegate: "-", Op.LogicalNot: "!", Op.Not: "~"}
_UNSEEN = (Op.Load, Op.CopyObject, Op.Bitcast, *range(Op.ConvertFToU, Op.FConvert + 1))
_VECTORS = (Op.CompositeConstruct, Op.ConstantComposite, Op.SpecConstantComposite)
_FLOATS = {16: "<e2x", 32: "<f", 64: "<d"}
_DEPTH, _WHOLE, _MORE = 2, 8, "..."


class Wording:
    def __init__(self, module: Module, shapes: Shapes) -> None:
        self._shapes, self._definitions, self._names = shapes, shapes.definitions, names_of(module)
        self._members = {each.operands[:2]: each.text(2) for each in module.declarations if each.op == Op.MemberName}
        self._stored = {each.operands[0]: each.operands[1] for each in module.functions if each.op == Op.Store}

    def value(self, id: int, depth: int = _DEPTH) -> str:
        if self._names.get(id, "param") != "param":  # glslang's name for the copy of an argument
            return self._names[id]
        if id in self._stored and self._definitions[id].op == Op.Variable:  # the compiler's own
            return self.value(self._stored[id], depth - 1) if depth >= 0 else _MORE
        return self.instruction(self._definitions[id], depth)

    def instruction(self, each: Instruction, depth: int = _DEPTH) -> str:
        op, operands = each.op, each.operands
        if op == Op.SpecConstantOp:
            return self.instruction(each._replace(op=operands[0], operands=operands[1:]), depth)
        if op == Op.Constant:
            return self._number(each)
        if op in _UNSEEN or (op in _VECTORS and len({*operands}) == 1):
            return self.value(operands[0], depth)
        if op in CHAINS or op == Op.CompositeExtract:
            return self._part(each, depth)
        if op == Op.BranchConditional:
            return f"if ({self.value(operands[0], depth)})"
        if op == Op.ReturnValue:
            return f"return {self.value(operands[0], depth)}"
        return self._operation(each, depth - 1) if depth > 0 else _MORE

    def whole(self, each: Instruction) -> str | None:
        """None if a part of it cannot be spelt out."""
        text = self.instruction(each, _WHOLE)
        return None if _MORE in text else text

    def within(self, each: Instruction) -> str:
        """Where an operand of the instruction stands, unless it is only copied."""
        made_up = each.op == Op.Store and self._definitions[each.operands[0]].op == Op.Variable
        made_up = made_up and self._names.get(each.operands[0], "param") == "param"
        return "" if made_up or each.op in _UNSEEN else f" in `{self.instruction(each)}`"

    def member(self, block: int, number: int) -> str:
        return self._members.get((block, number), f"member{number}")

    def _operation(self, each: Instruction, depth: int) -> str:
        op, operands = each.op, each.operands
        if op in _INFIX:
            return f" {_INFIX[op]} ".join(self._term(id, depth) for id in operands)
        if op in _PREFIX:
            return _PREFIX[op] + self._term(operands[0], depth)
        if op == Op.Store:
            return f"{self._names.get(operands[0]) or self._target(operands[0])} = {self.value(operands[1], depth)}"
        if op == Op.Select:
            return "{} ? {} : {}".format(*(self._term(id, depth) for id in operands))
        if function := self._shapes.glsl(each):
            name = function.name[1:] if function.name[1].isupper() else function.name
            name, operands = name[0].lower() + name[1:], operands[2:]
        elif op == Op.FunctionCall:
            name, operands = self._names.get(operands[0], "call").partition("(")[0], operands[1:]
        elif op in _VECTORS or op == Op.ImageWrite:
            name, operands = ("imageStore", operands[:3]) if op == Op.ImageWrite else ("vector", operands)
        else:
            return _MORE
        return f"{name}({', '.join(self.value(id, depth) for id in operands)})"

    def _target(self, pointer: int) -> str:
        return self.instruction(self._definitions[pointer])

    def _term(self, id: int, depth: int) -> str:
        text = self.value(id, depth)
        return f"({text})" if " " in text and text[-1] not in "])" else text

    def _number(self, constant: Instruction) -> str:
        type = self._definitions[constant.type]
        data = struct.pack(f"<{len(constant.operands)}I", *constant.operands)
        if bits := self._shapes.float_bits(constant.type):
            return f"{struct.unpack(_FLOATS[bits], data)[0]:.3g}"
        return str(int.from_bytes(data, "little", signed=type.op == Op.TypeInt and bool(type.operands[1])))

    def _part(self, each: Instruction, depth: int) -> str:
        whole, *indices = each.operands
        chain, type = each.op in CHAINS, self._shapes.type_of(whole)
        text = self._names[whole] if whole in self._names else self._term(whole, depth - 1)
        type = self._definitions[type.operands[1]] if chain else type
        for index in indices:
            number = self._shapes.literal(index) if chain else index
            if type.op == Op.TypeStruct and number is not None:
                text += f".{self.member(type.result, number)}"
            elif type.op == Op.TypeVector and number is not None and number < 4:
                text += f".{'xyzw'[number]}"
            else:
                text += f"[{self.value(index, depth - 1) if number is None else number}]"
            type = self._definitions[type.operands[(number or 0) if type.op == Op.TypeStruct else 0]]
        return text.removeprefix(".")  # a block may have no name
