"""The instructions of a module whose effect depends on its subgroups."""

import zlib
from typing import NamedTuple

from ....module.binary import Instruction
from ....module.places import Place
from ....module.tables.grammar import BuiltIn, Decoration, Op, Scope
from ....protocol.subgroups import Role
from ...work import Work

POINTER_MAKERS = (Op.AccessChain, Op.InBoundsAccessChain, Op.CopyObject)
MASKS = tuple(map(BuiltIn, range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1)))
# The instructions of SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote are the later ones without a scope.
OLDER: dict[int, Op] = {
    Op.SubgroupBallotKHR: Op.GroupNonUniformBallot,
    Op.SubgroupFirstInvocationKHR: Op.GroupNonUniformBroadcastFirst,
    Op.SubgroupReadInvocationKHR: Op.GroupNonUniformShuffle,
    Op.SubgroupAllKHR: Op.GroupNonUniformAll,
    Op.SubgroupAnyKHR: Op.GroupNonUniformAny,
    Op.SubgroupAllEqualKHR: Op.GroupNonUniformAllEqual,
}
FROM_A_LANE = (
    *(Op.GroupNonUniformBroadcast, Op.GroupNonUniformShuffle, Op.GroupNonUniformShuffleXor),
    *(Op.GroupNonUniformShuffleUp, Op.GroupNonUniformShuffleDown, Op.GroupNonUniformRotateKHR),
)
ON_A_BALLOT = range(Op.GroupNonUniformInverseBallot, Op.GroupNonUniformBallotFindMSB + 1)
ARITHMETIC = range(Op.GroupNonUniformIAdd, Op.GroupNonUniformLogicalXor + 1)
# A quad is the same at each size, so its operations are not among these.
_OPERATIONS = {*range(Op.GroupNonUniformElect, ARITHMETIC.stop), Op.GroupNonUniformRotateKHR, *OLDER}
_BUILTINS: dict[int, tuple[Role, str]] = {
    BuiltIn.SubgroupSize: ("size", "gl_SubgroupSize"),
    BuiltIn.NumSubgroups: ("count", "gl_NumSubgroups"),
    BuiltIn.SubgroupId: ("position", "gl_SubgroupID"),
    BuiltIn.SubgroupLocalInvocationId: ("position", "gl_SubgroupInvocationID"),
    **{mask: ("position", f"gl_{mask.name}") for mask in MASKS},
}
_SCANS = ("", "Inclusive", "Exclusive", "Clustered")


class Input(NamedTuple):
    """What a pointer to a built-in leads to."""

    builtin: int
    word: int | None = None  # the id of an index into a mask


def key_of(place: Place) -> str:
    return f"{zlib.crc32(str(place).encode()):x}"


class Uses:
    def __init__(self, work: Work) -> None:
        self._shapes = work.shapes
        self.inputs = {
            id: Input(value)
            for (id, mark), value in work.shapes.marks.items()
            if mark == Decoration.BuiltIn and value in _BUILTINS
        }
        for each in work.instructions:
            if each.op in POINTER_MAKERS and (base := self.inputs.get(each.operands[0])):
                self.inputs[each.result] = Input(base.builtin, each.operands[1]) if each.operands[1:] else base

    def input_of(self, instruction: Instruction) -> Input | None:
        """The built-in that it reads."""
        if instruction.op in (Op.Load, Op.CopyMemory):
            return self.inputs.get(instruction.operands[instruction.op == Op.CopyMemory])
        return None

    def is_subgroup_barrier(self, instruction: Instruction) -> bool:
        """A barrier for memory alone counts too: on a card, whose lanes go in step, it is enough."""
        barrier = instruction.op in (Op.ControlBarrier, Op.MemoryBarrier)
        return barrier and self._shapes.literal(instruction.operands[0]) == Scope.Subgroup

    def describe(self, instruction: Instruction) -> tuple[Role, str] | None:
        """None for an instruction that has nothing to do with subgroups."""
        if read := self.input_of(instruction):
            role, name = _BUILTINS[read.builtin]
            return "first word" if read.word and self._shapes.literal(read.word) == 0 else role, name
        if instruction.op == Op.ControlBarrier and self.is_subgroup_barrier(instruction):
            return "combination", "subgroupBarrier"
        if instruction.op not in _OPERATIONS:
            return None
        op = OLDER.get(instruction.op) or Op(instruction.op)
        name = op.name.removeprefix("GroupNonUniform").removesuffix("KHR")
        if op in ARITHMETIC:
            name = "".join(_SCANS[instruction.operands[1] :][:1]) + name[-3:].lstrip("el")
        if op == Op.GroupNonUniformElect:
            return "election", "subgroupElect"
        return "lane" if op in FROM_A_LANE else "combination", f"subgroup{name}"
