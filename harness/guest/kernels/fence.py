"""Rewrites a module so that an index out of bounds lands in a guard zone.

Left alone, lavapipe drops such a write and reads 0, and SwiftShader reaches whatever memory lies there.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ..module.binary import Instruction, Module
from ..module.editor import Editor
from ..module.tables.grammar import Op


@dataclass(frozen=True)
class Fence:
    """For the array of open length that ends a block. All but `member` count its elements."""

    member: int
    length: int
    far: int  # every index from this one on becomes it
    before: int  # and every negative index becomes this one


def asks_lengths(module: Module) -> bool:
    """Whether it uses GLSL's length(), to which a bound guard zone would look like data."""
    return any(each.op == Op.ArrayLength for each in module.functions)


def fenced(module: Module, fences: Mapping[int, Fence]) -> Module | None:
    """`fences` is keyed by the buffer's variable. Each length() becomes a constant; None if one cannot."""
    if any(each.op == Op.ArrayLength and each.operands[0] not in fences for each in module.functions):
        return None
    editor, definitions = Editor(module), module.definitions

    def change(instruction: Instruction) -> Instruction:
        if instruction.op == Op.ArrayLength:
            length = editor.declare(Op.Constant, fences[instruction.operands[0]].length, type=instruction.type)
            return instruction._replace(op=Op.CopyObject, operands=(length,))
        if instruction.op not in (Op.AccessChain, Op.InBoundsAccessChain) or instruction.operands[0] not in fences:
            return instruction
        operands, fence = list(instruction.operands), fences[instruction.operands[0]]
        at = 2 + _descriptor_indices(module, operands[0])
        if len(operands) <= at or definitions[operands[at - 1]].operands != (fence.member,):
            return instruction
        if definitions[kind := definitions[operands[at]].type].operands[0] == 32:
            operands[at] = _diverted(editor, operands[at], kind, fence)
        return instruction._replace(operands=tuple(operands))

    return editor.rewrite(change)


def _descriptor_indices(module: Module, variable: int) -> int:
    """How many indices choose the buffer, before those that lead into it."""
    kind, depth = module.definitions[module.definitions[module.definitions[variable].type].operands[1]], 0
    while kind.op in (Op.TypeArray, Op.TypeRuntimeArray):
        kind, depth = module.definitions[kind.operands[0]], depth + 1
    return depth


def _diverted(editor: Editor, index: int, kind: int, fence: Fence) -> int:
    boolean = editor.declare(Op.TypeBool)
    zero, far, before = (editor.declare(Op.Constant, value, type=kind) for value in (0, fence.far, fence.before))
    outside = editor.compute(Op.Select, kind, editor.compute(Op.SLessThan, boolean, index, zero), before, far)
    return editor.compute(Op.Select, kind, editor.compute(Op.ULessThan, boolean, index, far), index, outside)
