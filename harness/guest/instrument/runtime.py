"""The code that every instrumented module gets: how it writes records into the checker layer's trace.

The trace lies at an address that the layer writes into the module, so no descriptor or pipeline layout changes. A
record has four words: `x`, `y`, the invocation, and the site with the tag of the dispatch or the draw. In a draw, the
invocation's three highest bits are its stage.
"""

from collections.abc import Callable, Hashable

from ..module.editor import Editor
from ..module.tables.grammar import BuiltIn, Capability, Decoration, ExecutionModel, Op, Scope, StorageClass

RECORDS = 1 << 22
_FIRST_RECORD = 1 << 16  # in bytes
_LOCAL_BITS = 10
_STAGE_SHIFT, _NUMBERED = 29, 1 << 28
_COUNT, _TAG, _STARTED, _SEEN, _RING = range(5)  # the members of the trace, which layers/checker/trace.c declares too
_OFFSETS = (0, 64, 128, 192, _FIRST_RECORD)
_SEEN_BITS = 10
_SPREADS = (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35)
_STAGES: dict[int, int] = {ExecutionModel.TaskEXT: 6, ExecutionModel.MeshEXT: 7}  # the others are their own model
IN_WORKGROUPS = (ExecutionModel.GLCompute, *_STAGES)
_PHYSICAL_ADDRESSING, _VULKAN_MEMORY_MODEL, _ALIGNED = 5348, 3, 2

Record = tuple[int, int, int]  # the ids of a site's number, which is 0 for no record, and of x and y


class Runtime:
    """The invocations of a draw are `numbered` if they may race. If not, a record that was just written is left out."""

    def __init__(self, editor: Editor, model: int, *, numbered: bool) -> None:
        self._editor, self._compute, self._numbered = editor, model == ExecutionModel.GLCompute, numbered
        self._stage, self._in_workgroups = _STAGES.get(model, model), model in IN_WORKGROUPS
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

    def keep(self) -> None:
        """The module is needed in its changed form, for what a part will begin with."""
        self._records = True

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
        if not self.used:
            return
        if not self._in_workgroups:
            self._become(editor.number(self._stage << _STAGE_SHIFT))
            return
        (x, y, z), (width, height, _) = (
            self._parts(editor.builtin(name, 3)) for name in (BuiltIn.WorkgroupId, BuiltIn.NumWorkgroups)
        )
        row = editor.compute(Op.IAdd, uint, editor.compute(Op.IMul, uint, z, height), y)
        group = editor.compute(Op.IAdd, uint, editor.compute(Op.IMul, uint, row, width), x)
        first = editor.compute(Op.ShiftLeftLogical, uint, group, editor.number(_LOCAL_BITS))
        name = editor.compute(Op.BitwiseOr, uint, first, editor.builtin(BuiltIn.LocalInvocationIndex))
        self._become(name if self._compute else self._with_stage(name))

    def identify(self, name: int) -> None:
        """After `begin`: what the records of this invocation of a draw call it, unless it gets a number."""
        self._become(self._with_stage(self._next(_STARTED) if self._numbered else name))

    def _with_stage(self, name: int) -> int:
        editor, uint = self._editor, self._editor.uint
        low = editor.compute(Op.BitwiseAnd, uint, name, editor.number(_NUMBERED - 1))
        high = editor.number(self._stage << _STAGE_SHIFT | _NUMBERED * self._numbered)
        return editor.compute(Op.BitwiseOr, uint, low, high)

    def _next(self, counter: int) -> int:
        editor, number = self._editor, self._editor.number
        pointer = self._member(editor.uint, number(counter))
        return editor.compute(Op.AtomicIAdd, editor.uint, pointer, number(self._scope), number(0), number(1))

    def _become(self, invocation: int) -> None:
        editor, uint = self._editor, self._editor.uint
        tag = editor.compute(Op.Load, uint, self._member(uint, editor.number(_TAG)), _ALIGNED, 4)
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
        self._scope = self._declare_trace()
        self._who = editor.variable(StorageClass.Private, editor.vector(uint, 2))
        with editor.function(self._record, editor.void, uint, uint, uint) as (site, x, y):
            if self._compute or self._numbered:
                self._write(site, x, y)
                return
            # A million fragments may all read one uniform. Each draw has a table with hashes of its latest records.
            digest = editor.number(self._stage << 16)
            for word, spread in zip((site, y, x), _SPREADS, strict=True):
                digest = editor.compute(Op.IAdd, uint, digest, word)
                digest = editor.compute(Op.IMul, uint, digest, editor.number(spread))
            slot = editor.compute(Op.ShiftRightLogical, uint, digest, editor.number(32 - _SEEN_BITS))
            seen = self._member(uint, editor.number(_SEEN), slot)
            latest = editor.compute(Op.Load, uint, seen, _ALIGNED, 4)
            with editor.when(editor.compute(Op.INotEqual, editor.boolean, latest, digest)):
                editor.emit(Op.Store, seen, digest, _ALIGNED, 4)
                self._write(site, x, y)

    def _write(self, site: int, x: int, y: int) -> None:
        editor, uint = self._editor, self._editor.uint
        who, four = editor.load(self._who), editor.vector(uint, 4)
        slot = editor.compute(Op.BitwiseAnd, uint, self._next(_COUNT), editor.number(RECORDS - 1))
        last = editor.compute(Op.BitwiseOr, uint, site, self._part(who, 1))
        record = editor.compute(Op.CompositeConstruct, four, x, y, self._part(who, 0), last)
        editor.emit(Op.Store, self._member(four, editor.number(_RING), slot), record, _ALIGNED, 16)

    def _declare_trace(self) -> Scope:
        """Returns the scope that its counter needs."""
        editor, uint = self._editor, self._editor.uint
        editor.require(Capability.PhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer")
        at, model = next((at, each) for at, each in enumerate(editor.declarations) if each.op == Op.MemoryModel)
        editor.declarations[at] = model._replace(operands=(_PHYSICAL_ADDRESSING, model.operands[1]))
        records = editor.declare_anew(Op.TypeRuntimeArray, editor.vector(uint, 4))
        editor.annotate(Op.Decorate, records, Decoration.ArrayStride, 16)
        seen = editor.declare_anew(Op.TypeArray, uint, editor.number(1 << _SEEN_BITS))
        editor.annotate(Op.Decorate, seen, Decoration.ArrayStride, 4)
        trace = editor.declare_anew(Op.TypeStruct, uint, uint, uint, seen, records)
        editor.annotate(Op.Decorate, trace, Decoration.Block)
        for member, offset in enumerate(_OFFSETS):
            editor.annotate(Op.MemberDecorate, trace, member, Decoration.Offset, offset)
        self._pointer = editor.pointer(StorageClass.PhysicalStorageBuffer, trace)
        self.address, high = (editor.declare_anew(Op.Constant, 0, type=uint) for _ in range(2))
        self._address = editor.declare(Op.ConstantComposite, self.address, high, type=editor.vector(uint, 2))
        return Scope.QueueFamily if model.operands[1] == _VULKAN_MEMORY_MODEL else Scope.Device

    def _member(self, type: int, *indices: int) -> int:
        editor = self._editor
        trace = editor.compute(Op.Bitcast, self._pointer, self._address)
        return editor.compute(Op.AccessChain, editor.pointer(StorageClass.PhysicalStorageBuffer, type), trace, *indices)
