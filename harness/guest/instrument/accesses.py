"""Records each use of a buffer or of shared memory. The checker layer judges them.

In the record of an access, the low half of y is the index of the descriptor, or the high half of an address. Above that
is a bit for each component that nothing had written. The top bit says that x is an index, too large for an offset.
"""

import functools
from collections.abc import Hashable

from ..module.binary import Instruction
from ..module.glsl import Glsl
from ..module.tables.grammar import Capability, Decoration, Op, Scope, StorageClass
from .offsets import Computed, Offsets, Piece
from .pointers import ATOMICS, BUFFERS, Access, Pointer
from .poison import poisoned
from .runtime import Record
from .sites import Kind, Memory, Site, Space
from .work import Part, Work

_OF_BUFFERS = ("races", "uninitialized", "bounds", "sync")
# The functions that GPU-assisted validation adds, if a program turns it on. Their buffers are none of the program's.
_OF_THE_VALIDATION_LAYER = ("inst_post_process_", "inst_descriptor_", "inst_buffer_device_address", "inst_ray_query")
_WILD = 1 << 31
_MATRICES = (Op.CooperativeMatrixLoadKHR, Op.CooperativeMatrixStoreKHR)


def _first_guesses(work: Work) -> set[int]:
    """The plain loads that start a loop of compare-and-swap. It makes up for a stale value, so they do not race."""
    found = set()
    for function in work.functions.values():
        loads: dict[int, int] = {}
        for each in function.instructions:
            if each.op == Op.Load:
                loads[work.pointers[each.operands[0]].root.result] = each.result
            elif each.op == Op.AtomicCompareExchange:
                found.add(loads.get(work.pointers[each.operands[0]].root.result, -1))
            elif each.op == Op.ControlBarrier:
                loads.clear()
    return found


class Accesses(Part):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._offsets = Offsets(work)
        self._races = "races" in work.checks
        self._guesses = _first_guesses(work)
        self._fixed: dict[Hashable, tuple[int, Site]] = {}  # a draw's reads at known offsets, each with its bit
        self._words: list[int] = []  # the variables that hold those bits

    def before(self, instruction: Instruction) -> Instruction:
        """A write is recorded first, since one at a wild address may end the process."""
        if instruction.op != Op.Load:
            for access in self.work.pointers.accesses(instruction):
                self._access(instruction, access)
        return instruction

    def after(self, instruction: Instruction) -> None:
        if instruction.op == Op.Load:
            self._access(instruction, Access(instruction.operands[0], True, False))

    def _access(self, instruction: Instruction, access: Access) -> None:
        work, pointer = self.work, self.work.pointers[access.pointer]
        if work.place.function.startswith(_OF_THE_VALIDATION_LAYER):
            return
        shared = pointer.storage == StorageClass.Workgroup
        if not (self._races if shared else pointer.storage in (*BUFFERS, StorageClass.PhysicalStorageBuffer)):
            return
        if access.writes:
            work.note_write()
        if not (concerned := self._concerned(pointer)):
            return
        if not (access.whole or work.compute):
            work.cannot_check(concerned, "it loads or stores a cooperative matrix outside the compute stage")
        elif not access.whole and instruction.op not in _MATRICES:
            work.cannot_check(concerned, "it loads or stores a cooperative matrix through a vendor's extension")
        elif not pointer.type or (
            pointer.root.op != Op.Variable and pointer.storage != StorageClass.PhysicalStorageBuffer
        ):
            work.cannot_check(concerned, "it uses a pointer whose variable is chosen while it runs")
        else:
            self._record(instruction, access, pointer)

    def _concerned(self, pointer: Pointer) -> tuple[str, ...]:
        """The checks that need to hear of an access. A draw's shaders judge the ends of their buffers themselves."""
        work, shared = self.work, pointer.storage == StorageClass.Workgroup
        if shared:
            return ("races",) if work.compute or work.may_race else ()
        if work.compute:
            return _OF_BUFFERS
        needed = {"races": work.may_race, "bounds": pointer.storage == StorageClass.PhysicalStorageBuffer, "sync": True}
        return tuple(check for check in needed if needed[check] and check in work.checks)

    def finish(self) -> None:
        sites, fixed = self.work.sites, list(self._fixed.values())
        for first in range(0, len(fixed), 64):
            number = len(sites.all)
            sites.all += (Site(kind=Kind.FIXED_READS), *(site for _, site in fixed[first : first + 64]))
            self.work.runtime.at_end(functools.partial(self._fixed_reads, number, first // 32))

    def _fixed_reads(self, site: int, word: int) -> Record:
        low, high = map(self.editor.load, self._words[word : word + 2])
        return self.editor.number(site), low, high

    def _mark_read(self, site: Site) -> None:
        """Graphics shaders read many uniforms, and a bit for each is far less code than a record."""
        editor, key = self.editor, (site.memory, site.base, site.size, str(site.place))
        number, _ = self._fixed.setdefault(key, (len(self._fixed), site))
        if number // 32 == len(self._words):
            self._words += (editor.variable(StorageClass.Private, editor.uint) for _ in range(2))
        word, bit = self._words[number // 32], editor.number(1 << number % 32)
        editor.emit(Op.Store, word, editor.compute(Op.BitwiseOr, editor.uint, editor.load(word), bit))

    def _record(self, instruction: Instruction, access: Access, pointer: Pointer) -> None:
        work, editor, offsets, uint = self.work, self.editor, self._offsets, self.editor.uint
        atomic = instruction.op in ATOMICS or instruction.result in self._guesses
        kind = ((Kind.READ, Kind.WRITE), (Kind.ATOMIC_READ, Kind.ATOMIC))[atomic][access.writes]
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
        follows_padding = work.compute and "uninitialized" in work.checks
        if instruction.op == Op.Load and follows_padding and self._is_packed(pointer, pieces):
            for lane, unwritten in enumerate(lanes := poisoned(work, instruction.result)):
                y, unit = self._with_bit(y, unwritten, 1 << 16 + lane), pieces[0].size // len(lanes)
        name, memory = work.pointers.name(pointer), self._memory(pointer)
        plain = kind == Kind.READ and access.whole and not pointer.descriptor
        if (
            plain
            and isinstance(offset, int)
            and not work.compute
            and (memory.space == Space.UNIFORM or not work.may_race)
        ):
            for start, size in pieces:
                self._mark_read(
                    Site(kind=kind, place=work.place, variable=name, memory=memory, size=size, base=offset + start)
                )
            return
        if not access.whole:
            self._record_rows(instruction, pieces[0].size)
        facts = {"variable": name, "memory": memory, "unit": unit, "base": base, "stride": stride}
        for start, size in pieces:
            x = offsets.id(offsets.add(offset, start))
            site = work.site(kind, size=size, in_rows=not access.whole, **facts)
            work.runtime.record(site, editor.compute(Op.Select, uint, wild, index, x) if wild else x, y)

    def _record_rows(self, instruction: Instruction, element: int) -> None:
        """Nothing says which invocation touches which part of a matrix, so one stands for its subgroup."""
        work, editor, uint = self.work, self.editor, self.editor.uint
        stores = instruction.op == Op.CooperativeMatrixStoreKHR
        matrix = self.shapes.type_of(instruction.operands[1] if stores else instruction.result)
        layout, stride = map(work.as_uint, (*instruction.operands[1 + stores :], editor.number(0))[:2])
        rows, columns = map(work.as_uint, matrix.operands[2:4])
        by_rows = editor.compute(Op.IEqual, editor.boolean, layout, editor.number(0))
        count, length = (editor.compute(Op.Select, uint, by_rows, *two) for two in ((rows, columns), (columns, rows)))
        size = editor.number(editor.definitions[matrix.operands[0]].operands[0] // 8)
        shape = editor.compute(
            Op.BitFieldInsert, uint, editor.compute(Op.IMul, uint, length, size), count, *[editor.number(16)] * 2
        )
        editor.require(Capability.GroupNonUniform, version=(1, 3))
        chosen = editor.compute(Op.GroupNonUniformElect, editor.boolean, editor.number(Scope.Subgroup))
        y = editor.compute(Op.Select, uint, chosen, shape, editor.number(0))
        work.runtime.record(work.site(Kind.ROWS), editor.compute(Op.IMul, uint, stride, editor.number(element)), y)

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
