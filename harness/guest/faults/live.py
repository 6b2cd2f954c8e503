"""Which instructions can have any effect. A fault in another provably changes nothing."""

from collections import defaultdict
from collections.abc import Mapping

from ..module.binary import Instruction, Module
from ..module.flow import functions_of, reached_from
from ..module.tables.grammar import Op, StorageClass

CHAINS = (Op.AccessChain, Op.InBoundsAccessChain)
_PRIVATE = (StorageClass.Function, StorageClass.Private)
# From OpVectorExtractDynamic to OpTranspose, and from OpConvertFToU to OpBitCount.
_PURE = frozenset((*range(77, 85), *range(109, 206), Op.Load, Op.Phi, Op.Variable, *CHAINS))
_NO_VALUES = (Op.Line, Op.NoLine, Op.Label, Op.Branch, Op.SelectionMerge, Op.LoopMerge)


def base_of(pointer: int, definitions: Mapping[int, Instruction]) -> Instruction:
    """The variable, or whatever else a pointer starts from."""
    while definitions[pointer].op in CHAINS:
        pointer = definitions[pointer].operands[0]
    return definitions[pointer]


def is_private(base: Instruction) -> bool:
    return base.op == Op.Variable and base.operands[0] in _PRIVATE


def live_places(module: Module) -> set[int]:
    """Places in `module.functions`. Any operand is taken for an id, which can only make more of them live."""
    functions, code = functions_of(module), module.functions
    entries = (each.operands[1] for each in module.declarations if each.op == Op.EntryPoint)
    reached = {id for entry in entries for id in reached_from(entry, functions)}
    givers: dict[int, list[int]] = defaultdict(list)  # of each value, and of what each private variable holds
    pending = []
    for block in (block for id in reached for block in functions[id].blocks):
        for at, each in enumerate(block.instructions, block.start):
            if each.op in _PURE:
                givers[each.result].append(at)
            elif each.op == Op.Store and is_private(base := base_of(each.operands[0], module.definitions)):
                givers[base.result].append(at)
            elif each.op not in _NO_VALUES:
                pending.append(at)
    for at in pending:
        for operand in code[at].operands:
            pending += givers.pop(operand, ())
    return set(pending)
