"""Values into bytes, as the module lays them out; and whether an array suits a binding."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..module.interface import Array, Binding, Block, Constant, Scalar, Type
from .scope import DTYPES, CaseError, among


def numbers(value: Any, label: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise CaseError(f"{label} has rows of different lengths") from None
    if array.dtype.kind not in "biuf":
        raise CaseError(f"{label} needs numbers, not {str(value)[:60]}")
    return array


def convert(value: Any, dtype: np.dtype[Any], label: str) -> NDArray[Any]:
    """The value in that type. Floats are rounded; anything else that would change is an error."""
    array = numbers(value, label)
    with np.errstate(all="ignore"):
        converted = array.astype(dtype, order="C")
    changed = np.isinf(converted) & np.isfinite(array) if dtype.kind == "f" else converted != array
    if changed.any():
        raise CaseError(f"{label} is {dtype}, which cannot hold {array[changed].flat[0]}")
    return converted


def pack(kind: Type, value: Any, label: str) -> bytes:
    if isinstance(kind, Scalar):
        if kind.dtype not in (*DTYPES, "bool"):
            raise CaseError(f"{label} is {kind.dtype}, which NumPy lacks")
        number = convert(value, np.dtype(kind.dtype), label)
        if number.ndim:
            raise CaseError(f"{label} needs one {kind.dtype}, not {number.size}")
        return number.tobytes().ljust(kind.size, b"\0")
    if isinstance(kind, Array):
        items = list(value) if isinstance(value, list | tuple) or np.ndim(value) else None
        if items is None or kind.count not in (None, len(items)):
            raise CaseError(f"{label} needs a list of {kind.count or 'its'} values, not {len(items or [value])}")
        parts = [(i * kind.stride, pack(kind.element, item, f"{label}[{i}]")) for i, item in enumerate(items)]
        size = kind.size if kind.count else len(items) * kind.stride
    else:
        value = {kind.members[0].name: value} if _is_wrapper(kind, value) else value
        _check_members(kind, value, label)
        parts = [(each.offset, pack(each.type, value[each.name], f"{label}.{each.name}")) for each in kind.members]
        size = max((offset + len(part) for offset, part in parts), default=0)
    # The columns of a row-major matrix interleave, so parts are merged rather than laid side by side.
    data = np.zeros(size, np.uint8)
    for offset, part in parts:
        data[offset : offset + len(part)] |= np.frombuffer(part, np.uint8)
    return data.tobytes()


def _is_wrapper(block: Block, value: Any) -> bool:
    """Compilers of WGSL and Slang put a structure, an array or a matrix into a block whose member the source lacks."""
    if len(block.members) != 1:
        return False
    only = block.members[0]
    if isinstance(value, Mapping):
        return isinstance(only.type, Block) and only.name not in value
    return not isinstance(only.type, Scalar)


def _check_members(block: Block, value: Any, label: str) -> None:
    names = [member.name for member in block.members]
    if not isinstance(value, Mapping):
        raise CaseError(f"{label} needs its members by name: {', '.join(names)}")
    for name in value:
        if name not in names:
            raise CaseError(f'{label}: the module has no member "{name}"; {among(name, names)}')
    if missing := [name for name in names if name not in value]:
        raise CaseError(f"{label}: no value for {', '.join(missing)}")


def pack_constants(stages: Sequence[tuple[Constant, ...]], values: Mapping[str, Any]) -> list[dict[int, bytes]]:
    """Each stage gets those that it declares."""
    tables = [{name: each for each in stage for name in (each.name, str(each.id)) if name} for stage in stages]
    by_name = [name for table in tables for name in table]
    for name in values:
        if name not in by_name:
            raise CaseError(f'spec: the module has no specialization constant "{name}"; {among(name, by_name)}')
    return [
        {
            table[name].id: pack(table[name].type, value, f"spec.{name}")
            for name, value in values.items()
            if name in table
        }
        for table in tables
    ]


def scalars(kind: Type) -> Iterator[Scalar]:
    if isinstance(kind, Scalar):
        yield kind
    else:
        for part in [kind.element] if isinstance(kind, Array) else [member.type for member in kind.members]:
            yield from scalars(part)


def element_types(kind: Type) -> Iterator[str]:
    return (each.dtype for each in scalars(kind))


def open_array(block: Block) -> tuple[int, int] | None:
    """The offset and stride of the array that takes the rest of the buffer."""
    if block.members and isinstance((last := block.members[-1]).type, Array) and last.type.count is None:
        return last.offset, last.type.stride
    return None


def misfit(binding: Binding, name: str, array: NDArray[Any], *, typed: bool) -> str | None:
    """Why the array cannot be what the binding holds. Unsigned words may hold anything: they are how data is packed."""
    declared = set(element_types(binding.block))
    only = declared.pop() if typed and len(declared) == 1 else ""
    if only in DTYPES and not only.startswith("uint") and only != array.dtype.name.removeprefix("u"):
        return f"{name} is {array.dtype}, but the module declares {binding} as {only}"
    has = f"{name} has {array.nbytes} bytes"
    if (rest := open_array(binding.block)) is None:
        if not binding.block.size <= array.nbytes < binding.block.size + 16:
            return f"{has}, but the module declares {binding.block.size} for {binding}"
    elif array.nbytes < rest[0] or (array.nbytes - rest[0]) % rest[1]:
        header = f"{rest[0]} bytes and then " if rest[0] else ""
        return f"{has}, but {binding} takes {header}whole elements of {rest[1]} bytes"
    return None
