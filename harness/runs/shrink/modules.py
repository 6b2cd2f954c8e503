"""The edits of a module that surround those of SPIRV-Tools."""

import dataclasses
from array import array
from collections.abc import Sequence

from harness.guest.module.binary import Instruction, Module
from harness.guest.module.editor import Editor, text_words
from harness.guest.module.tables.grammar import BuiltIn, Decoration, ExecutionMode, Op, StorageClass
from harness.runs.shrink.case import Program

LONG_LOOP = "endless loop"
_MOST_TURNS = 60_000  # lavapipe ends any loop after 65,535, so there an endless one gives results like any other
_NAMES = (Op.Name, Op.MemberName)
_HAS_ZERO = (Op.TypeBool, Op.TypeInt, Op.TypeFloat, Op.TypeVector, Op.TypeMatrix, Op.TypeArray, Op.TypeStruct)


def target_of(module: Module) -> str:
    """The oldest Vulkan that takes it."""
    return f"vulkan1.{(0, 1, 1, 1, 2, 2, 3)[min(module.version[1], 6)]}"


def _declaring(module: Module, declarations: Sequence[Instruction]) -> Module:
    return dataclasses.replace(module, declarations=tuple(declarations))


def specialized(program: Program) -> Module:
    """With the program's specialization constants as the defaults."""
    module = program.module
    given = {
        each.operands[0]: program.constants[each.operands[2]]
        for each in module.declarations
        if each.op == Op.Decorate and each.operands[1] == Decoration.SpecId and each.operands[2] in program.constants
    }

    def with_value(each: Instruction) -> Instruction:
        if (data := given.get(each.result)) is None:
            return each
        if each.op != Op.SpecConstant:
            return each._replace(op=Op.SpecConstantTrue if any(data) else Op.SpecConstantFalse)
        kind = module.definitions[each.type]
        value = int.from_bytes(data, "little", signed=kind.op == Op.TypeInt and bool(kind.operands[1]))
        return each._replace(
            operands=tuple(array("I", value.to_bytes(16, "little", signed=True)))[: len(each.operands)]
        )

    return _declaring(module, list(map(with_value, module.declarations)))


def with_local_size(module: Module, size: Sequence[int]) -> Module:
    """Only so many invocations run. What the shader computes from gl_WorkGroupSize stays as it is."""
    modes = (ExecutionMode.LocalSize, ExecutionMode.LocalSizeId)
    editor = Editor(module)
    editor.declarations = [
        each
        for each in module.declarations
        if not (each.op in (Op.ExecutionMode, Op.ExecutionModeId) and each.operands[1] in modes)
        if not (each.op == Op.Decorate and each.operands[1:] == (Decoration.BuiltIn, BuiltIn.WorkgroupSize))
    ]
    editor.declarations += [
        Instruction(Op.ExecutionMode, (each.operands[1], ExecutionMode.LocalSize, *size))
        for each in module.declarations
        if each.op == Op.EntryPoint
    ]
    return editor.rewrite(lambda each: each)


def without_names(module: Module) -> Module:
    """Or spirv-reduce would spend steps on removing them."""
    return _declaring(module, [each for each in module.declarations if each.op not in _NAMES])


def _member_places(module: Module) -> dict[tuple[int, ...], tuple[int, int]]:
    """For each structure and number of a member, the structure and the member's offset, which outlasts the number."""
    marks = (each.operands for each in module.declarations if each.op == Op.MemberDecorate)
    return {each[:2]: (each[0], each[3]) for each in marks if each[2] == Decoration.Offset}


def tidied(module: Module, original: Module) -> Module | None:
    """With the original's names, and zero in place of each undefined value. None if such a value has no zero."""
    editor, known = Editor(without_names(module)), module.definitions
    if any(each.op == Op.Undef and known[each.type].op not in _HAS_ZERO for each in known.values()):
        return None
    editor.declarations = [
        each._replace(op=Op.ConstantNull) if each.op == Op.Undef else each for each in editor.declarations
    ]
    old, numbers = _member_places(original), {place: key for key, place in _member_places(module).items()}
    for each in original.declarations:
        if each.op == Op.Name and (now := known.get(each.operands[0])):
            editor.declarations += [each] * (now.op == original.definitions.get(now.result, now).op)
        elif each.op == Op.MemberName and (key := numbers.get(old.get(each.operands[:2], (0, 0)))):
            editor.declarations.append(each._replace(operands=(*key, *each.operands[2:])))
    return editor.rewrite(
        lambda each: (
            each._replace(op=Op.CopyObject, operands=(editor.null(each.type),)) if each.op == Op.Undef else each
        )
    )


def counting_turns(module: Module) -> Module:
    """An invocation that loops for too long divides by zero in the function `LONG_LOOP`, which a check then finds."""
    if not any(each.op == Op.LoopMerge for each in module.functions):
        return module
    editor = Editor(module)
    uint, function, turns = editor.uint, editor.new_id(), editor.variable(StorageClass.Private, editor.uint)
    editor.annotate(Op.Name, function, *text_words(LONG_LOOP))
    with editor.function(function, editor.void):
        editor.emit(Op.Store, turns, now := editor.compute(Op.IAdd, uint, editor.load(turns), editor.number(1)))
        editor.compute(Op.UDiv, uint, now, editor.compute(Op.ISub, uint, editor.number(_MOST_TURNS), now))

    def count(each: Instruction) -> Instruction:
        if each.op == Op.LoopMerge:
            editor.compute(Op.FunctionCall, editor.void, function)
        return each

    return editor.rewrite(count)
