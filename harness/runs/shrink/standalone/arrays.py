"""Bytes as arrays of C, in the numbers that a reader would want to see."""

import itertools
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from harness.guest.module.interface import Array, Block, Scalar, Type
from harness.runs.shrink.standalone.c_text import WIDTH, comment
from harness.runs.shrink.standalone.elements import TYPES

_MOST_TYPED = 4096  # elements that are written as numbers; more are words in hexadecimal
_MOST_NAMED = 64  # words of a block that get a line each
_SPECIAL = {"inf": "INFINITY", "-inf": "-INFINITY", "nan": "NAN"}


def scalars(kind: Type, offset: int = 0, name: str = "", end: int = 0) -> Iterator[tuple[int, str, Scalar]]:
    """Each with its offset and its name. An array of open length goes on to `end`, and has one element at least."""
    if isinstance(kind, Scalar):
        yield offset, name, kind
    elif isinstance(kind, Array):
        count = max(1, (end - offset) // max(1, kind.stride)) if kind.count is None else kind.count
        for index in range(count if end else 1):
            yield from scalars(kind.element, offset + index * kind.stride, f"{name}[{index}]", end)
    else:
        for member in kind.members:
            yield from scalars(member.type, offset + member.offset, f"{name}.{member.name}".lstrip("."), end)


def common_type(blocks: Iterable[Block]) -> str | None:
    """The type of all their scalars, if they have only one."""
    found = {scalar.dtype for block in blocks for _, _, scalar in scalars(block)}
    return found.pop() if len(found) == 1 and found <= set(TYPES) else None


def value_text(data: bytes, dtype: str) -> str:
    if dtype == "bool":
        return str(any(data)).lower()
    fits = dtype in TYPES and len(data) == np.dtype(dtype).itemsize
    return str(np.frombuffer(data, dtype)[0]) if fits else f"0x{data[::-1].hex()}"


def named_values(data: bytes, block: Block) -> list[tuple[int, str]]:
    """The first of the block's scalars, each as its offset and `name = value`."""
    return [
        (offset, f"{name} = {value_text(data[offset : offset + scalar.size], scalar.dtype)}")
        for offset, name, scalar in itertools.islice(scalars(block, end=len(data)), 4 * _MOST_NAMED)
        if offset + scalar.size <= len(data)
    ]


def block_array(name: str, data: bytes, block: Block) -> str:
    """A line for each word, which says what it holds."""
    if len(data) > 4 * _MOST_NAMED or not (named := named_values(data, block)):
        return array(name, data, common_type([block]) or "")
    lines = []
    for index, word in enumerate(np.frombuffer(data + bytes(-len(data) % 4), np.uint32)):
        held = ", ".join(text for offset, text in named if offset // 4 == index)
        lines.append(f"    0x{word:08x}, {comment(held) if held else ''}".rstrip())
    return "\n".join([f"static uint32_t {name}[] = {{", *lines, "};"])


def array(name: str, data: bytes, dtype: str = "") -> str:
    """It holds exactly these bytes, and may be up to a word longer. C fills in the zeros at the end."""
    size = np.dtype(dtype).itemsize if dtype in TYPES else 0
    typed = bool(size) and len(data) % size == 0 and len(data.rstrip(b"\0")) <= _MOST_TYPED * size
    size = size if typed else 4
    count, kept = -(-len(data) // size), max(1, -(-len(data.rstrip(b"\0")) // size))
    head = data[: kept * size].ljust(kept * size, b"\0")
    bits = [f"0x{each:0{2 * size}x}," for each in np.frombuffer(head, f"u{size}").tolist()]
    values, type = np.frombuffer(head, dtype if typed else "u4"), f"uint{8 * size}_t"
    if not typed:
        lines = [" ".join(bits[at : at + 9]) for at in range(0, kept, 9)]
    elif dtype == "float16" or _has_odd_nans(values):
        lines = [
            f"{' '.join(bits[at : at + 4])} // {', '.join(map(str, values[at : at + 4]))}" for at in range(0, kept, 4)
        ]
    else:
        type = {"float32": "float", "float64": "double"}.get(dtype, f"{dtype}_t")
        lines = textwrap.wrap(" ".join(f"{_literal(each)}," for each in values), WIDTH - 4, break_on_hyphens=False)
    start = f"static {type} {name}[{count}] = {{"
    if len(lines) == 1 and "//" not in lines[0] and len(start + lines[0]) < WIDTH:
        return f"{start}{lines[0].rstrip(',')}}};"
    return "\n".join([start, *(f"    {line}" for line in lines), "};"])


def _has_odd_nans(values: Any) -> bool:
    """C can spell only one of the NaNs."""
    nans = values[np.isnan(values)]
    return bool(nans.size) and nans.tobytes() != np.full(nans.size, np.nan, values.dtype).tobytes()


def _literal(value: Any) -> str:
    text = str(value)
    if value.dtype.kind == "f":
        return _SPECIAL.get(text) or text + "f" * (value.dtype.itemsize == 4)
    return "INT64_MIN" if int(value) == -(2**63) else text + "u" * (int(value) >= 2**63)
