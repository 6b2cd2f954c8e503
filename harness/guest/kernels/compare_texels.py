"""Where an image is wrong, by the coordinates of its texels."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .content import Texels

_CHANNELS = ("red", "green", "blue", "alpha")
Mask = NDArray[np.bool_]


def whole_texels(texels: Texels, mask: NDArray[Any]) -> NDArray[Any]:
    """The largest of each texel's channels."""
    return np.asarray(mask.max(-1)) if texels.channels else mask


def count(texels: Texels, mask: Mask) -> str:
    hit = whole_texels(texels, mask)
    return f"{np.count_nonzero(hit)} of {hit.size} texels"


def region(texels: Texels, mask: Mask) -> str:
    """The box around them, x first."""
    hit = np.nonzero(whole_texels(texels, mask))
    ends = [(axis, each.min(), each.max()) for axis, each in zip(texels.axes, hit, strict=True)]
    where = ", ".join(f"{axis}={low}" + (f" to {high}" if high > low else "") for axis, low, high in reversed(ends))
    channels = np.flatnonzero(mask.reshape(-1, texels.channels or 1).any(0))
    if len(channels) < texels.channels:
        where += ", only in " + "/".join(_CHANNELS[each] for each in channels)
    return where


def worst(
    name: str, texels: Texels, excess: NDArray[Any], actual: NDArray[Any], expected: NDArray[Any]
) -> Iterator[str]:
    """`excess` is above 0 where an element is wrong."""
    largest = whole_texels(texels, excess)
    places = np.flatnonzero(largest > 0)
    for at in places[np.argsort(-largest.flat[places], kind="stable")]:
        index = np.unravel_index(at, largest.shape)
        where = ", ".join(f"{axis}={each}" for axis, each in reversed(list(zip(texels.axes, index, strict=True))))
        yield f"  {name} at {where} is {_texel(actual[index])}, expected {_texel(expected[index])}"


def _texel(value: NDArray[Any]) -> str:
    words = [f"{each:.7g}" if value.dtype.kind == "f" else str(each) for each in np.ravel(value)]
    return f"[{', '.join(words)}]" if np.ndim(value) else words[0]


def rearranged(texels: Texels, actual: NDArray[Any], passes: Callable[[NDArray[Any]], bool]) -> Iterator[str]:
    """The usual slips of convention, of which one may explain it all."""
    axes, tries = texels.axes, {}
    if "y" in axes:
        y, x = axes.index("y"), axes.index("x")
        tries["upside down: row 0 is the top, where Vulkan's y is -1"] = np.flip(actual, y)
        if actual.shape[y] == actual.shape[x]:
            tries["transposed: an array is indexed [y, x]"] = actual.swapaxes(y, x)
    if "x" in axes:
        tries["mirrored from left to right"] = np.flip(actual, axes.index("x"))
    if texels.channels >= 3:
        tries["with red and blue swapped"] = actual[..., [2, 1, 0, 3][: texels.channels]]
    for words in (words for words, changed in tries.items() if passes(changed)):
        yield f"  it is the expected image {words}"
        return
