"""Traces each pointer back to its variable, and says which instructions use memory."""

from collections.abc import Mapping
from typing import NamedTuple

from ..module.binary import Instruction, Module
from ..module.glsl import Glsl
from ..module.shapes import Shapes
from ..module.tables.grammar import Decoration, Op, StorageClass

CHAINS = (Op.AccessChain, Op.InBoundsAccessChain)
ARRAYS = (Op.TypeArray, Op.TypeRuntimeArray)
BUFFERS = (StorageClass.StorageBuffer, StorageClass.Uniform)
LOCALS = (StorageClass.Function, StorageClass.Private)
ATOMICS = frozenset(op for op in Op if op.name.startswith("Atomic"))
_MATRIX_READS = frozenset(op for op in Op if op.name.startswith("CooperativeMatrixLoad"))
_MATRIX_WRITES = frozenset(op for op in Op if op.name.startswith("CooperativeMatrixStore"))


class Step(NamedTuple):
    container: Instruction  # a type
    value: int  # the id of the index
    member: int | None  # that index, for a structure


class Pointer(NamedTuple):
    id: int
    root: Instruction  # a variable, a parameter, or whatever else first gave a pointer
    storage: int
    steps: tuple[Step, ...]
    type: int  # of what it points to

    @property
    def descriptor(self) -> Step | None:
        """The step that chooses one of an array of descriptors."""
        bound = self.storage in (*BUFFERS, StorageClass.UniformConstant) and self.root.op == Op.Variable
        return self.steps[0] if bound and self.steps and self.steps[0].container.op in ARRAYS else None


class Access(NamedTuple):
    pointer: int
    reads: bool
    writes: bool
    whole: bool = True  # it uses exactly what the pointer points to


class Pointers:
    def __init__(self, module: Module, shapes: Shapes, names: Mapping[int, str]) -> None:
        self._shapes, self._names = shapes, names
        self._members = {each.operands[:2]: each.text(2) for each in module.declarations if each.op == Op.MemberName}
        self._known: dict[int, Pointer] = {}

    def __getitem__(self, id: int) -> Pointer:
        if id not in self._known:
            self._known[id] = self._trace(self._shapes.definitions[id])
        return self._known[id]

    def _trace(self, made: Instruction) -> Pointer:
        definitions = self._shapes.definitions
        if made.op == Op.CopyObject:
            return self[made.operands[0]]._replace(id=made.result)
        if made.op not in CHAINS:
            storage, *type = definitions[made.type].operands  # an untyped pointer has no type
            return Pointer(made.result, made, storage, (), type[0] if type else 0)
        pointer = self[made.operands[0]]
        steps, kind = list(pointer.steps), pointer.type
        for index in made.operands[1:]:
            container = definitions[kind]
            member = self._shapes.literal(index) if container.op == Op.TypeStruct else None
            steps.append(Step(container, index, member))
            kind = container.operands[member or 0]
        return pointer._replace(id=made.result, steps=tuple(steps), type=kind)

    def name(self, pointer: Pointer) -> str:
        """What the source calls the variable. In a block, that includes the member."""
        root, marks = pointer.root.result, self._shapes.marks
        parts = [self._names.get(root, "")]
        if pointer.storage not in LOCALS:
            block = next((step for step in pointer.steps if step.member is not None), None)
            if block and any((block.container.result, m) in marks for m in (Decoration.Block, Decoration.BufferBlock)):
                parts.append(self._members.get((block.container.result, block.member or 0), ""))
        if name := ".".join(filter(None, parts)):
            return name
        if (root, Decoration.Binding) not in marks:
            return f"%{root}"
        set = marks.get((root, Decoration.DescriptorSet))
        return f"binding {marks[root, Decoration.Binding]}" + (f" of set {set}" if set else "")

    def accesses(self, instruction: Instruction) -> tuple[Access, ...]:
        op, operands, *_ = instruction
        if op == Op.Load or op == Op.AtomicLoad:
            return (Access(operands[0], True, False),)
        if op == Op.Store or op == Op.AtomicStore:
            return (Access(operands[0], False, True),)
        if op in ATOMICS:
            return (Access(operands[0], True, True),)
        if op == Op.CopyMemory:
            return Access(operands[1], True, False), Access(operands[0], False, True)
        if op in _MATRIX_READS or op in _MATRIX_WRITES:
            return (Access(operands[0], op in _MATRIX_READS, op in _MATRIX_WRITES, whole=False),)
        if op == Op.ExtInst and self._shapes.glsl(instruction) in (Glsl.Modf, Glsl.Frexp):
            return (Access(operands[3], False, True),)
        return ()
