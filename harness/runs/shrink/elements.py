"""What kind of numbers a buffer holds, going by the module's declarations and by what its code stores there."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.guest.kernels.layout import scalars
from harness.guest.module.binary import Module
from harness.guest.module.glsl import Glsl
from harness.guest.module.interface import Array, Block, Scalar, Type
from harness.guest.module.tables.grammar import Op

_LEADS_INTO = (Op.AccessChain, Op.InBoundsAccessChain)
_CARRIES = (
    *(Op.Load, Op.Phi, Op.Select, Op.CopyObject, Op.Bitcast, Op.BitwiseOr, Op.BitwiseAnd),
    *(Op.CompositeConstruct, Op.CompositeExtract, Op.CompositeInsert, Op.VectorShuffle),
)
_PACKING = (Glsl.PackHalf2x16, Glsl.UnpackHalf2x16)
_WRITES = (Op.Store, Op.AtomicExchange, Op.AtomicCompareExchange)


def _numpy_name(scalar: Scalar) -> str:
    """What NumPy lacks is compared by its bits."""
    known = scalar.dtype.startswith(("int", "uint")) or scalar.dtype in ("float16", "float32", "float64")
    return scalar.dtype if known else f"uint{8 * scalar.size}"


def types_in(kind: Type) -> set[str]:
    return set(map(_numpy_name, scalars(kind)))


def main_type(kind: Type) -> str:
    """Floats come first, since only they can differ harmlessly."""
    return min(types_in(kind), default="uint32")


def _offsets(kind: Type, starts: NDArray[Any], size: int) -> Iterator[tuple[str, NDArray[Any]]]:
    if isinstance(kind, Scalar):
        yield _numpy_name(kind), starts[starts + kind.size <= size]
    elif isinstance(kind, Array):
        steps = np.arange(kind.count or size // kind.stride + 1) * kind.stride
        yield from _offsets(kind.element, np.add.outer(starts, steps).ravel(), size)
    else:
        for member in kind.members:
            yield from _offsets(member.type, starts + member.offset, size)


def lanes(block: Block, size: int) -> dict[str, NDArray[np.bool_]]:
    """For each type in the block: if all of a buffer is read as that type, which elements truly have it."""
    masks = {name: np.zeros(size // np.dtype(name).itemsize, bool) for name in sorted(types_in(block))}
    for name, offsets in _offsets(block, np.zeros(1, int), size):
        masks[name][offsets // np.dtype(name).itemsize] = True
    return masks


def packed_halves(module: Module) -> set[int]:
    """Among other ids, the variables that hold words which packHalf2x16 made, or which unpackHalf2x16 is given."""
    if not any(each.op == Op.ExtInst and each.operands[1] in _PACKING for each in module.functions):
        return set()
    joined: dict[int, set[int]] = {}
    found: set[int] = set()
    parameters: dict[int, list[int]] = {}
    function = 0
    values = {each.result for each in module.functions if each.type} | {
        each.result for each in module.declarations if each.op == Op.Variable
    }

    def join(one: int, *others: int) -> None:
        for other in values.intersection(others):  # constants and literals connect nothing
            joined.setdefault(one, set()).add(other)
            joined.setdefault(other, set()).add(one)

    for each in module.functions:
        if each.op == Op.Function:
            parameters[function := each.result] = []
        elif each.op == Op.FunctionParameter:
            parameters[function].append(each.result)
        elif each.op == Op.ReturnValue:
            join(function, *each.operands)
        elif each.op in _LEADS_INTO:
            join(each.result, each.operands[0])
        elif each.op in _CARRIES:
            literals = {Op.Load: 1, Op.CompositeExtract: 1, Op.CompositeInsert: 2, Op.VectorShuffle: 2}
            join(each.result, *each.operands[each.op == Op.Select : literals.get(Op(each.op))])
        elif each.op in _WRITES:
            join(each.operands[0], *(each.operands[1:2] if each.op == Op.Store else each.operands[3:]))
        elif each.op == Op.ExtInst and each.operands[1] in _PACKING:
            found.update([each.result] if each.operands[1] == Glsl.PackHalf2x16 else each.operands[2:3])
    for call in (each for each in module.functions if each.op == Op.FunctionCall):
        join(call.result, call.operands[0])
        for parameter, argument in zip(parameters.get(call.operands[0], ()), call.operands[1:], strict=False):
            join(parameter, argument)
    pending = list(found)
    while pending:
        pending += (more := joined.pop(pending.pop(), set()) - found)
        found |= more
    return found
