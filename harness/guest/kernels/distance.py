"""How far apart the elements of two arrays are. It needs no Vulkan, so the host uses it too."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def bits(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(f"u{array.itemsize}")


def errors(actual: NDArray[Any], expected: NDArray[Any]) -> NDArray[np.float64]:
    """Infinite where only one of the two is a NaN; 0 where both are, or where they are the same infinity."""
    with np.errstate(all="ignore"):
        if actual.dtype.kind != "f":
            # Subtracted as integers: float64 cannot tell large ones apart.
            return np.asarray(bits(np.maximum(actual, expected)) - bits(np.minimum(actual, expected)), np.float64)
        error = np.abs(actual.astype(np.float64) - expected.astype(np.float64))
        equal = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    return np.where(equal, 0, np.where(np.isnan(error), np.inf, error))
