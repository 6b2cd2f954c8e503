"""Which of a module's variables its code writes to."""

from .binary import Module
from .tables.grammar import Op

# Each with the place of the pointer among its operands.
_DERIVES: dict[int, int] = {
    **dict.fromkeys((Op.AccessChain, Op.InBoundsAccessChain, Op.PtrAccessChain, Op.CopyObject), 0),
    **dict.fromkeys((Op.UntypedAccessChainKHR, Op.UntypedInBoundsAccessChainKHR), 1),
}
_STORES = frozenset(
    (Op.Store, Op.CopyMemory, Op.CooperativeMatrixStoreKHR, Op.CooperativeMatrixStoreNV),
) | {op for op in Op if op.name.startswith("Atomic") and op != Op.AtomicLoad}


def written_variables(module: Module) -> set[int]:
    """A store through a pointer that was passed to a function, or chosen at run time, is not seen."""
    roots: dict[int, int] = {}
    written = set()
    for each in module.functions:
        if each.op in _DERIVES:
            base = each.operands[_DERIVES[each.op]]
            roots[each.result] = roots.get(base, base)
        elif each.op in _STORES:
            written.add(roots.get(each.operands[0], each.operands[0]))
    return written
