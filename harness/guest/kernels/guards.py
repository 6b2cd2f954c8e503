"""Device buffers with a zone of known values on either side of their data."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..vk.device import Buffer, Device
from ..vk.errors import Unsupported
from ..vk.pipeline import Range
from ..vk.reflect import Binding
from ..vk.spirv import HEADER_WORDS, Op, encode, instructions, to_words
from .arrays import Content, bits, marker

FRONT = 4096  # a multiple of any device's offset alignment
LONGEST_BACK = 1 << 22


class Guarded:
    def __init__(self, device: Device, owner: ExitStack, content: Content, number: int) -> None:
        self.content, data = content, content.initial
        self._limits = device.adapter.limits
        # As long as the data, so that an index which is too large by a factor lands in it too.
        back = min(max(FRONT, -(-data.nbytes // 16) * 16), LONGEST_BACK)
        self._data = slice(FRONT // data.itemsize, FRONT // data.itemsize + data.size)
        self._image = np.full(self._data.stop + back // data.itemsize, bits(marker(data.dtype, 2 * number + 1))[0])
        self._image[self._data] = bits(data).ravel()
        self._buffer = Buffer(device, owner, self._image.nbytes, "device")

    def fill(self) -> None:
        self._buffer.write(self._image.tobytes())

    def range(self, binding: Binding, *, exact: bool) -> Range:
        """Software drivers drop a write outside the bound range, so the zone behind the data is bound with it."""
        size, uniform = self.content.initial.nbytes, binding.descriptor == "UNIFORM_BUFFER"
        limit = "maxUniformBufferRange" if uniform else "maxStorageBufferRange"
        if size > self._limits[limit]:
            raise Unsupported(f"the driver lacks a {limit} of {size}; it has {self._limits[limit]}")
        whole = min(self._buffer.size - FRONT, self._limits[limit])
        return Range(self._buffer, FRONT, size if exact or uniform else whole)

    def read(self) -> tuple[NDArray[Any], list[str]]:
        """The data, and what happened to the zones."""
        now = np.frombuffer(self._buffer.read(), self._image.dtype)
        data = now[self._data].view(self.content.initial.dtype).reshape(self.content.initial.shape)
        return data, list(self._trespasses(np.flatnonzero(now != self._image) - self._data.start))

    def _trespasses(self, changed: NDArray[Any]) -> Iterator[str]:
        name, size = self.content.name, self.content.initial.size
        for side, hit in (("before its start", changed[changed < 0]), ("past its end", changed[changed >= size])):
            if len(hit):
                where = f"index {hit[0]}" if len(hit) == 1 else f"{len(hit)} places from index {hit[0]} to {hit[-1]}"
                yield f"{name}: written {side}, at {where}; it has {size} elements"


def asks_lengths(code: bytes) -> bool:
    """Whether it uses GLSL's length(), to which a bound guard zone would look like data."""
    return any(op == Op.ArrayLength for op, _ in instructions(to_words(code)))


def pin_lengths(code: bytes, lengths: Mapping[int, int]) -> bytes | None:
    """The module with each length() replaced by a constant. `lengths` is keyed by the buffer's variable."""
    words = to_words(code)
    result, constants, first_function = words[:HEADER_WORDS], [], 0
    for op, operands in instructions(words):
        if op == Op.Function and not first_function:
            first_function = len(result)
        if op != Op.ArrayLength:
            result.extend(encode(op, *operands))
            continue
        kind, name, variable, _ = operands
        if variable not in lengths:
            return None
        new_id, result[3] = result[3], result[3] + 1
        constants += encode(Op.Constant, kind, new_id, lengths[variable])
        result.extend(encode(Op.CopyObject, kind, name, new_id))
    return result[:first_function].tobytes() + np.array(constants, "u4").tobytes() + result[first_function:].tobytes()
