"""A module's functions as blocks, and which of them an entry point reaches."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .binary import Instruction, Module
from .tables.grammar import Op

_LINES = (Op.Line, Op.NoLine)


@dataclass
class Block:
    label: int
    start: int  # the place of its first instruction after the label, among those of `Module.functions`
    instructions: list[Instruction] = field(default_factory=list)  # the last one leaves the block

    def successors(self, definitions: Mapping[int, Instruction]) -> tuple[int, ...]:
        op, operands, *_ = self.instructions[-1]
        if op == Op.Switch:
            step = 3 if definitions[definitions[operands[0]].type].operands[0] > 32 else 2
            return operands[1::step]
        return operands[:1] if op == Op.Branch else operands[1:3] if op == Op.BranchConditional else ()


@dataclass
class Function:
    head: Instruction
    parameters: list[Instruction] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    @property
    def instructions(self) -> list[Instruction]:
        return [each for block in self.blocks for each in block.instructions]


def functions_of(module: Module) -> dict[int, Function]:
    found: list[Function] = []
    for place, each in enumerate(module.functions):
        if each.op == Op.Function:
            found.append(Function(each))
        elif each.op == Op.FunctionParameter:
            found[-1].parameters.append(each)
        elif each.op == Op.Label:
            found[-1].blocks.append(Block(each.result, place + 1))
        elif each.op != Op.FunctionEnd and found[-1].blocks:
            found[-1].blocks[-1].instructions.append(each)
    for block in (block for function in found for block in function.blocks):
        while block.instructions[-1].op in _LINES or block.instructions[-1].op == Op.ExtInst:  # debug information
            block.instructions.pop()
    return {function.head.result: function for function in found}


def reached_from(entry: int, functions: Mapping[int, Function]) -> set[int]:
    reached = [entry]
    for id in reached:
        reached += {each.operands[0] for each in functions[id].instructions if each.op == Op.FunctionCall} - {*reached}
    return set(reached)
