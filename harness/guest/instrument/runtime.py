"""The code that every instrumented module gets: how it writes records into the checker layer's trace.

The trace lies at an address that the layer writes into the module, so no descriptor or pipeline layout changes. A
record has four words: `x`, `y`, the invocation, and the site with the dispatch's tag.
"""

from collections.abc import Callable, Hashable

from ..module.editor import Editor
from ..module.tables.grammar import BuiltIn, Capability, Decoration, Op, Scope, StorageClass

RECORDS = 1 << 22
_FIRST_RECORD = 1 << 16  # in bytes
_LOCAL_BITS = 10
_TAG_OF_DRAWS = 0xFFFF0000
_PHYSICAL_ADDRESSING, _VULKAN_MEMORY_MODEL, _ALIGNED = 5348, 3, 2

Record = tuple[int, int, int]  # the ids of a site's number, which is 0 for no record, and of x and y


class Runtime:
    """`key` stands for the module in the records of a draw, which have no tag to tell it by."""

    def __init__(self, editor: Editor, *, compute: bool, key: int) -> None:
        self._editor, self._compute, self._key = editor, compute, key
        self._record, self._flush = editor.new_id(), editor.new_id()
        self._records = False
        self._flags: dict[Hashable, int] = {}
        self._at_end: list[Callable[[], Record]] = []
        self._who = 0
        self.address = 0  # the first of the two constants that hold the address

    def record(self, site: int, x: int, y: int) -> None:
        """Write a record here and now. That is much code once a driver has compiled it; `flag` is little."""
        self._records = True
        self._editor.compute(Op.FunctionCall, self._editor.void, self._record, self._editor.number(site), x, y)

    def flag(self, group: Hashable, condition: int | None, site: int, x: int, y: int) -> None:
        """Have a record written when the invocation ends: for each group, the first whose condition held.

        Without a condition, it is the one with the greatest x above 0.
        """
        editor = self._editor
        three = editor.vector(editor.uint, 3)
        if group not in self._flags:
            variable = self._flags[group] = editor.variable(StorageClass.Private, three)
            self._at_end.append(lambda: self._parts(editor.load(variable)))
        old = editor.load(self._flags[group])
        if condition is None:
            take = editor.compute(Op.UGreaterThan, editor.boolean, x, self._part(old, 1))
        else:
            free = editor.compute(Op.IEqual, editor.boolean, self._part(old, 0), editor.number(0))
            take = editor.compute(Op.LogicalAnd, editor.boolean, condition, free)
        new = editor.compute(Op.CompositeConstruct, three, editor.number(site), x, y)
        each = editor.compute(Op.CompositeConstruct, editor.vector(editor.boolean, 3), take, take, take)
        editor.emit(Op.Store, self._flags[group], editor.compute(Op.Select, three, each, new, old))

    def at_end(self, record: Callable[[], Record]) -> None:
        self._at_end.append(record)

    def flush(self) -> None:
        """The invocation ends here."""
        self._editor.compute(Op.FunctionCall, self._editor.void, self._flush)

    @property
    def used(self) -> bool:
        return self._records or bool(self._at_end)

    def finish(self) -> None:
        """Make the functions, once all that they need is known."""
        self._make_flush()
        if self.used:
            self._make_record()

    def begin(self) -> None:
        """The first code of the entry point, after `finish`."""
        editor, uint = self._editor, self._editor.uint
        if not (self.used and self._compute):
            return
        (x, y, z), (width, height, _) = (
            self._parts(editor.builtin(name, 3)) for name in (BuiltIn.WorkgroupId, BuiltIn.NumWorkgroups)
        )
        row = editor.compute(Op.IAdd, uint, editor.compute(Op.IMul, uint, z, height), y)
        group = editor.compute(Op.IAdd, uint, editor.compute(Op.IMul, uint, row, width), x)
        first = editor.compute(Op.ShiftLeftLogical, uint, group, editor.number(_LOCAL_BITS))
        invocation = editor.compute(Op.BitwiseOr, uint, first, editor.builtin(BuiltIn.LocalInvocationIndex))
        tag = editor.compute(Op.Load, uint, self._member(uint, editor.number(1)), _ALIGNED, 4)
        editor.emit(Op.Store, self._who, editor.compute(Op.CompositeConstruct, editor.vector(uint, 2), invocation, tag))

    def _part(self, vector: int, index: int) -> int:
        return self._editor.compute(Op.CompositeExtract, self._editor.uint, vector, index)

    def _parts(self, vector: int) -> Record:
        return self._part(vector, 0), self._part(vector, 1), self._part(vector, 2)

    def _make_flush(self) -> None:
        """A loop picks the records in turn, so that the code which writes one is there once."""
        editor, uint, boolean = self._editor, self._editor.uint, self._editor.boolean
        with editor.function(self._flush, editor.void):
            records = [record() for record in reversed(self._at_end)][::-1]
            if not records:
                return
            sites = records[0][0]
            for site, _, _ in records[1:]:
                sites = editor.compute(Op.BitwiseOr, uint, sites, site)
            some = editor.compute(Op.INotEqual, boolean, sites, editor.number(0))
            with editor.when(some), editor.loop(editor.number(len(records))) as turn:
                picked: tuple[int, ...] = records[0]
                for number, record in enumerate(records[1:], 1):
                    due = editor.compute(Op.IEqual, boolean, turn, editor.number(number))
                    picked = tuple(
                        editor.compute(Op.Select, uint, due, *two) for two in zip(record, picked, strict=True)
                    )
                with editor.when(editor.compute(Op.INotEqual, boolean, picked[0], editor.number(0))):
                    editor.compute(Op.FunctionCall, editor.void, self._record, *picked)

    def _make_record(self) -> None:
        editor, uint = self._editor, self._editor.uint
        two, four = editor.vector(uint, 2), editor.vector(uint, 4)
        scope = self._declare_trace()
        self._who = editor.variable(StorageClass.Private, two) if self._compute else 0
        with editor.function(self._record, editor.void, uint, uint, uint) as (site, x, y):
            if self._compute:
                who = editor.load(self._who)
                invocation, tag = self._part(who, 0), self._part(who, 1)
            else:
                invocation, tag = editor.number(self._key), editor.number(_TAG_OF_DRAWS)
            counter = self._member(uint, editor.number(0))
            count = editor.compute(
                Op.AtomicIAdd, uint, counter, editor.number(scope), editor.number(0), editor.number(1)
            )
            slot = editor.compute(Op.BitwiseAnd, uint, count, editor.number(RECORDS - 1))
            last = editor.compute(Op.BitwiseOr, uint, site, tag)
            record = editor.compute(Op.CompositeConstruct, four, x, y, invocation, last)
            editor.emit(Op.Store, self._member(four, editor.number(2), slot), record, _ALIGNED, 16)

    def _declare_trace(self) -> Scope:
        """Returns the scope that its counter needs."""
        editor, uint = self._editor, self._editor.uint
        editor.require(Capability.PhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer")
        at, model = next((at, each) for at, each in enumerate(editor.declarations) if each.op == Op.MemoryModel)
        editor.declarations[at] = model._replace(operands=(_PHYSICAL_ADDRESSING, model.operands[1]))
        records = editor.declare_anew(Op.TypeRuntimeArray, editor.vector(uint, 4))
        editor.annotate(Op.Decorate, records, Decoration.ArrayStride, 16)
        trace = editor.declare_anew(Op.TypeStruct, uint, uint, records)
        editor.annotate(Op.Decorate, trace, Decoration.Block)
        for member, offset in enumerate((0, 64, _FIRST_RECORD)):
            editor.annotate(Op.MemberDecorate, trace, member, Decoration.Offset, offset)
        self._pointer = editor.pointer(StorageClass.PhysicalStorageBuffer, trace)
        self.address, high = (editor.declare_anew(Op.Constant, 0, type=uint) for _ in range(2))
        self._address = editor.declare(Op.ConstantComposite, self.address, high, type=editor.vector(uint, 2))
        return Scope.QueueFamily if model.operands[1] == _VULKAN_MEMORY_MODEL else Scope.Device

    def _member(self, type: int, *indices: int) -> int:
        editor = self._editor
        trace = editor.compute(Op.Bitcast, self._pointer, self._address)
        return editor.compute(Op.AccessChain, editor.pointer(StorageClass.PhysicalStorageBuffer, type), trace, *indices)
