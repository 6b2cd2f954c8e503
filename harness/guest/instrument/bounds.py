"""The check `bounds`, as far as the shader can judge by itself. The layer judges the ends of a dispatch's buffers."""

from ..module.binary import Instruction
from ..module.glsl import Glsl
from ..module.tables.grammar import Capability, Decoration, Op, StorageClass
from .offsets import Offsets
from .pointers import BUFFERS, CHAINS, LOCALS, Pointer, Step
from .sites import Kind
from .work import Part, Work

ROBUST = "robust"  # among the checks, it says that the program has made accesses outside its buffers defined
_UNGUARDED = (*LOCALS, StorageClass.Workgroup)


def length_to_check(work: Work, step: Step) -> int | None:
    """The id of the container's length, unless it has none or the index is known to be below it."""
    op, operands, *_ = step.container
    if op not in (Op.TypeArray, Op.TypeVector, Op.TypeMatrix):
        return None
    length = operands[1] if op == Op.TypeArray else work.editor.number(operands[1])
    index, most = work.shapes.literal(step.value), work.shapes.literal(length)
    return None if index is not None and (index == 0 or (most is not None and index < most)) else length


def kept_inside(work: Work, step: Step) -> int:
    """The step's index, or the last valid one. Drivers do not guard local and shared arrays, nor the checks' own."""
    if (length := length_to_check(work, step)) is None:
        return step.value
    editor = work.editor
    last = editor.compute(Op.ISub, editor.uint, work.as_uint(length), editor.number(1))
    return editor.glsl(Glsl.UMin, editor.uint, work.as_uint(step.value), last)


class Bounds(Part):
    def before(self, instruction: Instruction) -> Instruction:
        work = self.work
        for access in work.pointers.accesses(instruction):
            self._check(work.pointers[access.pointer], "writes" if access.writes else "reads")
        if instruction.op in (Op.VectorExtractDynamic, Op.VectorInsertDynamic):
            step = Step(self.shapes.type_of(instruction.operands[0]), instruction.operands[-1], None)
            self._check_step(step, length_to_check(work, step), None, "uses")
        if instruction.op in CHAINS and (pointer := work.pointers[instruction.result]).storage in _UNGUARDED:
            own = pointer.steps[len(pointer.steps) - len(instruction.operands[1:]) :]
            return instruction._replace(operands=(instruction.operands[0], *(kept_inside(work, step) for step in own)))
        return instruction

    def _check(self, pointer: Pointer, verb: str) -> None:
        robust = pointer.storage in BUFFERS and ROBUST in self.work.checks
        for step in pointer.steps:
            if robust and step is not pointer.descriptor:
                return
            length = length_to_check(self.work, step) or self._open_length(pointer, step)
            self._check_step(step, length, self.work.pointers.name(pointer) if length else None, verb)

    def _open_length(self, pointer: Pointer, step: Step) -> int | None:
        """Most of a draw's accesses are recorded only for other checks, so its shaders ask for the length."""
        if self.work.compute or step.container.op != Op.TypeRuntimeArray or step is pointer.descriptor:
            return None
        if pointer.storage not in BUFFERS or pointer.root.op != Op.Variable:
            return None
        editor, block = self.editor, pointer.root.result
        owner = pointer.steps[bool(pointer.descriptor)]
        if chosen := pointer.descriptor:
            type = editor.pointer(pointer.storage, owner.container.result)
            block = editor.compute(Op.AccessChain, type, block, chosen.value)
            editor.require(Capability.ShaderNonUniform, "SPV_EXT_descriptor_indexing")
            editor.annotate(Op.Decorate, block, Decoration.NonUniform)
        length = editor.compute(Op.ArrayLength, editor.uint, block, owner.member or 0)
        element = Pointer(0, pointer.root, pointer.storage, (), step.container.operands[0])
        size = sum(Offsets(self.work).pieces(element)[-1])
        if size < self.shapes.marks[step.container.result, Decoration.ArrayStride]:
            return editor.compute(Op.IAdd, editor.uint, length, editor.number(1))  # the last may lack its padding
        return length

    def _check_step(self, step: Step, length: int | None, name: str | None, verb: str) -> None:
        if length is None:
            return
        work = self.work
        index, length = work.as_uint(step.value), work.as_uint(length)
        outside = self.editor.compute(Op.UGreaterThanEqual, self.editor.boolean, index, length)
        text = f"{verb} element {{x}} of {name or 'a vector'}, which has {{y}}"
        site = work.site(Kind.FINDING, check="bounds", variable=name, text=text)
        work.runtime.flag(("bounds", name), outside, site, index, length)
