"""A case's images as pictures, which the host compares with their goldens or shows beside their references."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..protocol.pictures import OWN_FOLDER, Shown
from ..protocol.wire import emit
from .compare import left_unwritten, wrong_elements
from .content import Content, Texels


def golden_faults(content: Content, actual: NDArray[Any]) -> Iterator[str]:
    """What a picture would hide."""
    if not (content.spec.golden and content.texels):
        return
    low, high = (0, 1) if actual.dtype.kind == "f" else (0, 0xFFFF)
    if (outside := ~((actual >= low) & (actual <= high))).any():
        yield f"{content.name}: a golden image holds {low} to {high}, not {actual[outside].flat[0]}"
        yield "  check it with `expect:`, or give it a format that clamps, such as rgba8"


def show_goldens(stem: str, contents: Mapping[str, Content], actual: Mapping[str, NDArray[Any]]) -> None:
    for name, content in contents.items():
        if content.spec.golden and content.texels:
            file = _save(f"{stem}.{name}.npy", _flat(content.texels, _exact(content.texels, actual[name])))
            emit(Shown(name=name, file=file, flip=content.spec.flip))


def show_mismatches(stem: str, contents: Mapping[str, Content], actual: Mapping[str, NDArray[Any]]) -> None:
    for name, content in contents.items():
        texels, expected = content.texels, content.expected
        if texels and texels.extent and expected is not None and wrong_elements(content, actual[name]).any():
            unwritten = left_unwritten(content, actual[name])
            got = _scaled(texels, np.where(unwritten, np.nan, actual[name]), expected)
            wanted = _scaled(texels, texels.rounded(expected), expected)
            files = _save(f"{stem}.{name}.npy", got), _save(f"{stem}.{name}.expected.npy", wanted)
            emit(Shown(name=name, file=files[0], expected=files[1]))


def _save(name: str, picture: NDArray[Any]) -> str:
    (folder := Path(os.environ["HARNESS_ARTIFACTS"], OWN_FOLDER)).mkdir(exist_ok=True)
    np.save(folder / name, picture)
    return f"{OWN_FOLDER}/{name}"


def _exact(texels: Texels, array: NDArray[Any]) -> NDArray[Any]:
    """Eight bits a channel where the format has no more, and else sixteen."""
    format = texels.format
    small = format.bits.max() <= 8
    if format.kind == "SRGB":
        return texels.apply(format.codes, array).astype(np.uint8)
    scale = 1 if array.dtype.kind != "f" else 0xFF if small else 0xFFFF
    return np.asarray(np.rint(array * float(scale)), np.uint8 if small else np.uint16)


def _scaled(texels: Texels, array: NDArray[Any], expected: NDArray[Any]) -> NDArray[Any]:
    """The range of the reference, and at least 0 to 1, becomes black to white. What is no number is magenta."""
    finite = expected[np.isfinite(expected)].astype(np.float64)
    low, high = finite.min(initial=0), finite.max(initial=1)
    picture = _flat(texels, np.clip((array.astype(np.float64) - low) / (high - low), 0, 1))
    picture = np.repeat(picture, 3, -1) if picture.shape[-1] == 1 else picture.copy()
    picture[np.isnan(picture).any(-1)] = [1, 0, 1, 1][: picture.shape[-1]]
    return picture


def _flat(texels: Texels, array: NDArray[Any]) -> NDArray[Any]:
    """Layers, faces and slices lie one below the other. Two channels are red and green."""
    picture = array.reshape(-1, array.shape[len(texels.axes) - 1], texels.channels or 1)
    return np.concatenate([picture, np.zeros_like(picture[..., :1])], -1) if texels.channels == 2 else picture
