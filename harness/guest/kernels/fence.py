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
        if instruction.op not in (Op.AccessChain, Op.InBoundsAccessChain) or len(instruction.operands) < 3:
            return instruction
        variable, member, index, *rest = instruction.operands
        fence, kind = fences.get(variable), definitions[index].type
        if not fence or definitions[member].operands != (fence.member,) or definitions[kind].operands[0] != 32:
            return instruction
        return instruction._replace(operands=(variable, member, _diverted(editor, index, kind, fence), *rest))

    return editor.rewrite(change)


def _diverted(editor: Editor, index: int, kind: int, fence: Fence) -> int:
    boolean = editor.declare(Op.TypeBool)
    zero, far, before = (editor.declare(Op.Constant, value, type=kind) for value in (0, fence.far, fence.before))
    outside = editor.compute(Op.Select, kind, editor.compute(Op.SLessThan, boolean, index, zero), before, far)
    return editor.compute(Op.Select, kind, editor.compute(Op.ULessThan, boolean, index, far), index, outside)
