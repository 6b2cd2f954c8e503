"""Device buffers with a zone of known values on either side of their data."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..module.interface import Binding
from ..vk.device import Buffer, Device
from ..vk.errors import Unsupported
from ..vk.images import texel_view
from ..vk.layout import Range, Texels
from .content import marker
from .distance import bits
from .fence import Fence
from .formats import Format
from .layout import open_array

FRONT = 4096  # a multiple of any device's offset alignment
LONGEST_BACK = 1 << 22
PIT = 4096  # two of these follow the back zone: for indices beyond it, and for negative ones


class Guarded:
    """`data` gives its type and its size."""

    def __init__(
        self, device: Device, owner: ExitStack, name: str, data: NDArray[Any], number: int, usage: int
    ) -> None:
        self._name, self._size, self._owner = name, data.nbytes, owner
        self._limits = device.adapter.limits
        # As long as the data, so that an index which is too large by a factor lands in it too.
        back = min(max(FRONT, -(-data.nbytes // 16) * 16), LONGEST_BACK)
        self._data = slice(FRONT // data.itemsize, FRONT // data.itemsize + data.size)
        self._far = data.nbytes + back
        items = (FRONT + self._far + 2 * PIT) // data.itemsize
        self._image = np.full(items, bits(marker(data.dtype, 2 * number + 1))[0])
        self._buffer = Buffer(device, owner, self._image.nbytes, "device", usage)
        self.data = Range(self._buffer, FRONT, self._size)

    def fill(self, data: bytes) -> None:
        self._image[self._data] = np.frombuffer(data, self._image.dtype)
        self._buffer.write(self._image.tobytes())

    def place(self) -> tuple[int, int]:
        """The address of the data, and its size."""
        return self._buffer.address(self._owner, FRONT, self._size), self._size

    def texels(self, format: Format, *, exact: bool) -> Texels:
        most = min((self._buffer.size - FRONT) // format.size, self._limits["maxTexelBufferElements"])
        size = self._size if exact else most * format.size
        return Texels(texel_view(self._owner, self._buffer, format.vulkan, FRONT, size))

    def range(self, binding: Binding, *, exact: bool) -> Range:
        """Software drivers drop a write outside the bound range, so the zone behind the data is bound with it."""
        size, uniform = self._size, binding.descriptor == "UNIFORM_BUFFER"
        limit = "maxUniformBufferRange" if uniform else "maxStorageBufferRange"
        if size > self._limits[limit]:
            raise Unsupported(f"the driver lacks a {limit} of {size}; it has {self._limits[limit]}")
        whole = min(self._buffer.size - FRONT, self._limits[limit])
        return Range(self._buffer, FRONT, size if exact or uniform else whole)

    def fence(self, binding: Binding) -> Fence | None:
        """None where the block has no array of open length, or the pits cannot take an element of it."""
        if not (rest := open_array(binding.block)) or binding.descriptor != "STORAGE_BUFFER":
            return None
        offset, stride = rest
        if 2 * stride > PIT or self._buffer.size - FRONT > self._limits["maxStorageBufferRange"]:
            return None
        far, before = (-(-(pit - offset) // stride) for pit in (self._far, self._far + PIT))
        return Fence(len(binding.block.members) - 1, (self._size - offset) // stride, far, before)

    def read(self) -> tuple[bytes, list[str]]:
        """The data, and what happened to the zones."""
        now = np.frombuffer(self._buffer.read(), self._image.dtype)
        return now[self._data].tobytes(), list(self._trespasses(np.flatnonzero(now != self._image) - self._data.start))

    def _trespasses(self, changed: NDArray[Any]) -> Iterator[str]:
        name, size = self._name, self._size // self._image.itemsize
        far, before = (pit // self._image.itemsize for pit in (self._far, self._far + PIT))
        near = changed[(changed >= size) & (changed < far)]
        for side, hit in (("before its start", changed[changed < 0]), ("past its end", near)):
            if len(hit):
                where = f"index {hit[0]}" if len(hit) == 1 else f"{len(hit)} places from index {hit[0]} to {hit[-1]}"
                yield f"{name}: written {side}, at {where}; it has {size} elements"
        if ((changed >= far) & (changed < before)).any():
            yield f"{name}: written past its end, at index {far} or beyond; it has {size} elements"
        if (changed >= before).any():
            yield f"{name}: written before its start, at a negative index; it has {size} elements"
