"""Records what puts the accesses of different invocations in order, for the check `races`."""

from ..module.binary import Instruction
from ..module.flow import reached_from
from ..module.tables.grammar import BuiltIn, Capability, Op, Scope, StorageClass
from .pointers import ATOMICS
from .runtime import Record
from .sites import Kind, Site
from .work import Part, Work

_RELEASING = 0x4 | 0x8 | 0x10  # the memory semantics Release, AcquireRelease and SequentiallyConsistent
_BUFFERS = 0x40  # and UniformMemory
_SPREAD = 0x9E3779B1


class Barriers(Part):
    """A barrier is recorded as it is reached, since a driver may never let the invocation pass."""

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        waiting = {
            id for id, each in work.functions.items() if any(i.op == Op.ControlBarrier for i in each.instructions)
        }
        self._waiting = {id for id in work.functions if waiting and waiting & reached_from(id, work.functions)}
        # Two calls of a function make two barriers of one in it, so a number stands for the calls that are under way.
        self._path = self.editor.variable(StorageClass.Private, self.editor.uint) if len(self._waiting) > 1 else 0
        self._outer_path = 0
        self._followed = False  # whether the layer keeps a state for each invocation, and so must hear of its end

    def before(self, instruction: Instruction) -> Instruction:
        op, operands, *_ = instruction
        editor, literal = self.editor, self.shapes.literal
        for access in self.work.pointers.accesses(instruction):
            self._followed |= op in ATOMICS or self.work.pointers[access.pointer].storage == StorageClass.Workgroup
        in_subgroup = op in (Op.ControlBarrier, Op.MemoryBarrier) and literal(operands[0]) == Scope.Subgroup
        if in_subgroup and not self.work.in_workgroups:
            self.work.cannot_check(["races"], "it has a subgroup's barrier in a stage without workgroups")
        elif in_subgroup:
            editor.require(Capability.GroupNonUniform, version=(1, 3))
            self._record(Kind.SUBGROUP_BARRIER, editor.builtin(BuiltIn.SubgroupId), fence=False)
        elif op == Op.ControlBarrier:
            path = editor.load(self._path) if self._path else editor.number(0)
            self._record(Kind.BARRIER, path, fence=bool((literal(operands[2]) or 0) & _BUFFERS))
        elif op == Op.MemoryBarrier or (op in ATOMICS and (literal(operands[2]) or 0) & _RELEASING):
            self._record(Kind.FENCE, editor.number(0), fence=True)
        elif self._may_wait(instruction):
            self._outer_path = editor.load(self._path)
            spread = editor.compute(Op.IMul, editor.uint, self._outer_path, editor.number(_SPREAD))
            editor.emit(
                Op.Store, self._path, editor.compute(Op.IAdd, editor.uint, spread, editor.number(instruction.result))
            )
        return instruction

    def after(self, instruction: Instruction) -> None:
        if self._may_wait(instruction):
            self.editor.emit(Op.Store, self._path, self._outer_path)

    def finish(self) -> None:
        if self._followed and self.work.in_workgroups:
            self.work.runtime.at_end(self._end)

    def _may_wait(self, instruction: Instruction) -> bool:
        return instruction.op == Op.FunctionCall and instruction.operands[0] in self._waiting

    def _record(self, kind: Kind, x: int, *, fence: bool) -> None:
        self._followed = True
        self.work.runtime.record(self.work.site(kind), x, self.editor.number(fence))

    def _end(self) -> Record:
        editor, (x, y, z) = self.editor, self.work.local_size()
        size = editor.compute(Op.IMul, editor.uint, editor.compute(Op.IMul, editor.uint, x, y), z)
        return editor.number(self.work.sites.add(Site(kind=Kind.END))), size, editor.number(0)
