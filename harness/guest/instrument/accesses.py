"""Records each use of a buffer or of shared memory, and each barrier. The checker layer judges them.

In the record of an access, the low half of y is the index of the descriptor, or the high half of an address. Above that
is a bit for each component that nothing had written. The top bit says that x is an index, too large for an offset.
"""

from ..module.binary import Instruction
from ..module.glsl import Glsl
from ..module.tables.grammar import BuiltIn, Capability, Decoration, Op, Scope, StorageClass
from .offsets import Computed, Offsets, Piece
from .pointers import ATOMICS, BUFFERS, Access, Pointer
from .poison import poisoned
from .sites import Kind, Memory, Site, Space
from .work import Part, Work

_OF_BUFFERS = ("races", "uninitialized", "bounds", "sync")
_WILD = 1 << 31
_RELEASING = 0x4 | 0x8 | 0x10  # the memory semantics Release, AcquireRelease and SequentiallyConsistent
_BUFFERS = 0x40  # and UniformMemory


class Accesses(Part):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._offsets = Offsets(work)
        self._races = "races" in work.checks
        self._keeps_state = False  # whether the layer follows each invocation, and so must hear of its end

    def before(self, instruction: Instruction) -> Instruction:
        """A write is recorded first, since one at a wild address may end the process."""
        if instruction.op in ATOMICS and (self.shapes.literal(instruction.operands[2]) or 0) & _RELEASING:
            self._order(Kind.FENCE)
        if instruction.op != Op.Load:
            for access in self.work.pointers.accesses(instruction):
                self._access(instruction, access)
        return instruction

    def after(self, instruction: Instruction) -> None:
        if instruction.op == Op.Load:
            self._access(instruction, Access(instruction.operands[0], True, False))
        elif instruction.op in (Op.ControlBarrier, Op.MemoryBarrier):
            if self.shapes.literal(instruction.operands[0]) == Scope.Subgroup:
                self._order(Kind.SUBGROUP_BARRIER)
            elif instruction.op == Op.MemoryBarrier:
                self._order(Kind.FENCE)
            else:
                self._order(Kind.BARRIER, releases=bool((self.shapes.literal(instruction.operands[2]) or 0) & _BUFFERS))

    def finish(self) -> None:
        if self._keeps_state:
            editor, site = self.editor, self.work.sites.add(Site(kind=Kind.END))
            self.work.runtime.at_end(lambda: (editor.number(site), self._group_size(), editor.number(0)))

    def _group_size(self) -> int:
        editor, (x, y, z) = self.editor, self.work.local_size()
        return editor.compute(Op.IMul, editor.uint, editor.compute(Op.IMul, editor.uint, x, y), z)

    def _order(self, kind: Kind, *, releases: bool = True) -> None:
        if not (self._races and self.work.compute):
            return
        x = self.editor.number(0)
        if kind == Kind.SUBGROUP_BARRIER:
            self.editor.require(Capability.GroupNonUniform, version=(1, 3))
            x = self.editor.builtin(BuiltIn.SubgroupId)
        self._keeps_state = True
        self.work.runtime.record(self.work.site(kind), x, self.editor.number(releases))

    def _access(self, instruction: Instruction, access: Access) -> None:
        work, pointer = self.work, self.work.pointers[access.pointer]
        shared = pointer.storage == StorageClass.Workgroup
        if not (self._races if shared else pointer.storage in (*BUFFERS, StorageClass.PhysicalStorageBuffer)):
            return
        concerned = ("races",) if shared else _OF_BUFFERS
        if not work.compute:
            if access.writes:
                work.cannot_check(["races"], "it writes to memory outside the compute stage")
        elif not access.whole:
            work.cannot_check(
                concerned, "the bytes that a cooperative matrix is loaded from or stored to are not followed"
            )
        elif not pointer.type or (
            pointer.root.op != Op.Variable and pointer.storage != StorageClass.PhysicalStorageBuffer
        ):
            work.cannot_check(concerned, "it uses a pointer whose variable is chosen while it runs")
        else:
            self._record(instruction, access, pointer)

    def _record(self, instruction: Instruction, access: Access, pointer: Pointer) -> None:
        work, editor, offsets, uint = self.work, self.editor, self._offsets, self.editor.uint
        atomic = instruction.op in ATOMICS
        kind = ((Kind.READ, Kind.WRITE), (Kind.ATOMIC_READ, Kind.ATOMIC))[atomic][access.writes]
        self._keeps_state |= self._races and (atomic or pointer.storage == StorageClass.Workgroup)
        wild, index, base, stride = None, 0, 0, 0
        if pointer.storage == StorageClass.PhysicalStorageBuffer:
            address = editor.compute(Op.Bitcast, editor.vector(uint, 2), pointer.id)
            low, y = (editor.compute(Op.CompositeExtract, uint, address, half) for half in (0, 1))
            offset: int | Computed = Computed(low)
            pieces = offsets.pieces(pointer)
        else:
            offset, pieces, open_index, base, stride = offsets.extent(pointer)
            y = work.as_uint(step.value) if (step := pointer.descriptor) else editor.number(0)
            if open_index is not None:
                index = open_index
                wild = editor.compute(Op.UGreaterThan, editor.boolean, index, editor.number((_WILD - base) // stride))
        if pointer.descriptor or pointer.storage == StorageClass.PhysicalStorageBuffer:
            y = editor.glsl(Glsl.UMin, uint, y, editor.number(0xFFFF))
        if wild:
            y = self._with_bit(y, wild, _WILD)
        unit = 0
        if instruction.op == Op.Load and "uninitialized" in work.checks and self._is_packed(pointer, pieces):
            for lane, unwritten in enumerate(lanes := poisoned(work, instruction.result)):
                y, unit = self._with_bit(y, unwritten, 1 << 16 + lane), pieces[0].size // len(lanes)
        name, memory = work.pointers.name(pointer), self._memory(pointer)
        for start, size in pieces:
            x = offsets.id(offsets.add(offset, start))
            site = work.site(kind, variable=name, memory=memory, size=size, unit=unit, base=base, stride=stride)
            work.runtime.record(site, editor.compute(Op.Select, uint, wild, index, x) if wild else x, y)

    def _is_packed(self, pointer: Pointer, pieces: list[Piece]) -> bool:
        return len(pieces) == 1 and pointer.storage != StorageClass.Workgroup

    def _with_bit(self, word: int, condition: int, bit: int) -> int:
        editor = self.editor
        chosen = editor.compute(Op.Select, editor.uint, condition, editor.number(bit), editor.number(0))
        return editor.compute(Op.BitwiseOr, editor.uint, word, chosen)

    def _memory(self, pointer: Pointer) -> Memory:
        root, marks = pointer.root.result, self.shapes.marks
        if pointer.storage == StorageClass.PhysicalStorageBuffer:
            return Memory(Space.ADDRESS)
        block = self.work.pointers[root].type
        if pointer.storage == StorageClass.Workgroup:  # blocks in workgroup memory all start at its first byte
            return Memory(Space.SHARED, binding=0 if (block, Decoration.Block) in marks else root)
        if pointer.descriptor:
            block = self.editor.definitions[block].operands[0]
        stored = pointer.storage == StorageClass.StorageBuffer or (block, Decoration.BufferBlock) in marks
        place = (marks.get((root, mark), 0) for mark in (Decoration.DescriptorSet, Decoration.Binding))
        return Memory(Space.STORAGE if stored else Space.UNIFORM, *place)
