"""What a buffer or an image holds before a run, and what it should hold afterwards."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..protocol.kernels import ArraySpec, Tolerance
from ..vk.images import Extent
from .distance import bits
from .formats import Format
from .uses import Use


@dataclass(frozen=True)
class Texels:
    """How an array stands for texels. It may lack the axis of a lone channel, or the format's alpha."""

    format: Format
    axes: tuple[str, ...]  # those before the channels'
    channels: int  # 0 where there is no axis for them
    extent: Extent | None  # of an image

    def whole(self, array: NDArray[Any]) -> NDArray[Any]:
        """With all the channels of the format."""
        array = array if self.channels else array[..., None]
        padded = array.shape[-1] < self.format.channels
        return np.concatenate([array, np.ones_like(array[..., :1])], -1) if padded else array

    def trimmed(self, whole: NDArray[Any]) -> NDArray[Any]:
        return np.ascontiguousarray(whole[..., : self.channels] if self.channels else whole[..., 0])

    def apply(self, function: Callable[[NDArray[Any]], NDArray[Any]], array: NDArray[Any]) -> NDArray[Any]:
        return self.trimmed(function(self.whole(array)))

    def rounded(self, array: NDArray[Any]) -> NDArray[Any]:
        return self.apply(lambda whole: self.format.decode(self.format.encode(whole)), array)

    def step(self, array: NDArray[Any]) -> NDArray[Any] | None:
        step = self.format.step(self.whole(array))
        return None if step is None else self.trimmed(step)


@dataclass(frozen=True)
class Content:
    """Texels are as a shader sees them."""

    name: str
    spec: ArraySpec
    uses: list[Use]
    initial: NDArray[Any]
    expected: NDArray[Any] | None
    tolerance: Tolerance
    count: int  # of descriptors, which the first axis then counts; else 0
    texels: Texels | None
    levels: tuple[NDArray[Any], ...]  # the mip levels after the first

    def stored(self, array: NDArray[Any]) -> NDArray[Any]:
        """As memory holds it."""
        return self.texels.format.encode(self.texels.whole(array)) if self.texels else array

    def seen(self, data: bytes) -> NDArray[Any]:
        if not self.texels:
            return np.frombuffer(data, self.initial.dtype).reshape(self.initial.shape)
        format = self.texels.format
        return self.texels.trimmed(format.decode(np.frombuffer(data, format.stored))).reshape(self.initial.shape)


def marker(dtype: np.dtype[Any], number: int) -> NDArray[Any]:
    """One value for each number that no computation gives.

    For floats it is a signalling NaN: arithmetic makes it quiet, so even `x *= 1` leaves a trace.
    """
    if dtype.kind == "f":
        pattern = bits(np.array([np.inf], dtype)) | (0x100 + number % 0xFF)
    else:
        pattern = np.full(dtype.itemsize, 0xA5 ^ number % 0x20, np.uint8)
    return np.asarray(pattern.view(dtype))
