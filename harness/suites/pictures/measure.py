"""How two pictures differ. This module is slow to import."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from harness.errors import HostError
from harness.suites.pictures.pixels import Pixels, top

# The error of a picture is that of its worst square. A mean over the whole would hide a small wrong region, and the
# worst pixel would fail a driver for drawing an edge one pixel further on.
SQUARE = 8
_REACH = 32  # FLIP's filters and a square together see no further than this


class Difference(NamedTuple):
    pixels: int = 0  # how many differ
    error: float | None = None  # by FLIP, if there is a limit
    matches: bool = True
    message: str = ""
    image: Pixels | None = None


def compare(expected: Pixels, got: Pixels, limit: float | None) -> Difference:
    height, width, _ = got.shape
    if expected.shape != got.shape:
        message = f"it is {width} x {height} pixels, and should be {expected.shape[1]} x {expected.shape[0]}"
        return Difference(width * height, None, False, message)
    most = max(top(expected), top(got))
    old, new = (each.astype(np.int32) * (most // top(each)) for each in (expected, got))
    distance = np.abs(old - new)
    largest = distance.max(axis=2)
    if not (count := int(np.count_nonzero(largest))):
        return Difference(error=None if limit is None else 0.0)
    rows, columns = (np.flatnonzero(largest.any(axis=axis)) for axis in (1, 0))
    message = (
        f"{count:,} of {width * height:,} pixels differ{'' if distance[..., :3].any() else ' in alpha'}, by up to "
        f"{largest.max()} of {most}, within x {columns[0]} to {columns[-1]} and y {rows[0]} to {rows[-1]}"
    )
    if limit is None:
        strength = np.where(largest > 0, 0.5 + 0.5 * largest / largest.max(), 0)
        return Difference(count, None, False, message, _marked(expected, strength))
    part = np.s_[max(rows[0] - _REACH, 0) : rows[-1] + _REACH, max(columns[0] - _REACH, 0) : columns[-1] + _REACH]
    errors = np.zeros((height, width), np.float32)
    errors[part] = _flip(old[part] / most, new[part] / most)
    error, x, y = _worst_square(errors)
    message += f"; the FLIP error is {error:.3g} around x {x}, y {y}, and {limit:g} is allowed"
    return Difference(count, error, error <= limit, message, _marked(expected, np.minimum(errors / limit, 2) / 2))


def _flip(expected: NDArray[np.float64], got: NDArray[np.float64]) -> NDArray[np.float32]:
    """For each pixel. FLIP knows no alpha, so a picture that has some is seen on black and on white."""
    try:
        import flip_evaluator
    except ImportError:
        raise HostError("comparing by FLIP needs flip-evaluator", "pip install flip-evaluator") from None

    def on(background: int, pixels: NDArray[np.float64]) -> NDArray[np.float32]:
        return np.ascontiguousarray(pixels[..., :3] * pixels[..., 3:] + background * (1 - pixels[..., 3:]), np.float32)

    opaque = min(expected[..., 3].min(), got[..., 3].min()) == 1
    maps = [
        flip_evaluator.evaluate(on(background, expected), on(background, got), "LDR", applyMagma=False)[0]
        for background in ((0,) if opaque else (0, 1))
    ]
    return np.asarray(np.max(maps, axis=0), np.float32).reshape(got.shape[:2])


def _worst_square(errors: NDArray[np.float32]) -> tuple[float, int, int]:
    """Its mean, and its centre."""
    height, width = (min(SQUARE, side) for side in errors.shape)
    means = sliding_window_view(sliding_window_view(errors, height, axis=0).mean(-1), width, axis=1).mean(-1)
    y, x = np.unravel_index(means.argmax(), means.shape)
    return float(f"{means[y, x]:.4g}"), int(x) + width // 2, int(y) + height // 2


def _marked(expected: Pixels, strength: NDArray[np.floating]) -> Pixels:
    """The picture in dim grey, which turns red as `strength` rises to a half, and then yellow."""
    red, green = np.minimum(2 * strength, 1), np.maximum(2 * strength - 1, 0)
    grey = expected[..., :3].mean(axis=2, dtype=np.float32) / top(expected) * 0.3 * (1 - red)
    channels = (grey + red, grey + green, grey, np.ones_like(grey))
    return np.stack([np.rint(channel * 255).astype(np.uint8) for channel in channels], axis=-1)
