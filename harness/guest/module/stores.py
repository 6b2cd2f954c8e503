"""Which of a module's variables its code writes to, and which it samples with which.

What is passed to a function, or chosen at run time, is not seen.
"""

from .binary import Module
from .tables.grammar import Op

# Each with the place of the pointer among its operands.
_DERIVES: dict[int, int] = {
    **dict.fromkeys((Op.AccessChain, Op.InBoundsAccessChain, Op.PtrAccessChain, Op.CopyObject), 0),
    **dict.fromkeys((Op.UntypedAccessChainKHR, Op.UntypedInBoundsAccessChainKHR), 1),
    Op.ImageTexelPointer: 0,
}
_STORES = frozenset(
    (Op.Store, Op.CopyMemory, Op.CooperativeMatrixStoreKHR, Op.CooperativeMatrixStoreNV, Op.ImageWrite),
) | {op for op in Op if op.name.startswith("Atomic") and op != Op.AtomicLoad}


def _roots(module: Module) -> dict[int, int]:
    """The variable that each pointer leads into, or that each image or sampler was loaded from."""
    handles = {each.result for each in module.declarations if each.op in (Op.TypeImage, Op.TypeSampler)}
    roots: dict[int, int] = {}
    for each in module.functions:
        if each.op in _DERIVES or (each.op == Op.Load and each.type in handles):
            base = each.operands[_DERIVES.get(each.op, 0)]
            roots[each.result] = roots.get(base, base)
    return roots


def written_variables(module: Module) -> set[int]:
    roots = _roots(module)
    return {roots.get(each.operands[0], each.operands[0]) for each in module.functions if each.op in _STORES}


def sampled_pairs(module: Module) -> set[tuple[int, int]]:
    """The variables of an image and of a separate sampler."""
    pairs = [each.operands for each in module.functions if each.op == Op.SampledImage]
    roots = _roots(module) if pairs else {}
    return {(roots.get(image, image), roots.get(sampler, sampler)) for image, sampler in pairs}
