"""Finds the worst element of a result."""

from dataclasses import dataclass

import numpy as np

from .program import Array


@dataclass(frozen=True)
class Comparison:
    error: float
    allowed: float
    text: str

    @property
    def passed(self) -> bool:
        return self.error <= self.allowed


def compare(got: Array, want: Array, source: str, tolerance: float) -> Comparison:
    """An element's error is its difference over the larger of its expected size and the result's root mean square.

    An int8 result is rounded from a value in -127..127 that has such an error, so it may be one step off, in no
    more elements than the tolerance can carry over a rounding boundary.
    """
    if got.shape != want.shape:
        return Comparison(np.inf, tolerance, f"the shape is {got.shape}, and by {source} {want.shape}")
    if not want.size or not np.isfinite(want).all() or not want.any():
        return Comparison(np.inf, tolerance, f"the case proves nothing: by {source} it is empty, zero or not finite")
    expected = want.astype(np.float64)
    differences = np.nan_to_num(np.abs(got - expected), nan=np.inf, posinf=np.inf)
    typical = np.sqrt(np.mean(expected**2))
    errors = differences / np.maximum(np.abs(expected), typical)
    if got.dtype == np.int8 and np.mean(differences > 0) <= tolerance * typical:
        errors[differences == 1] = 0
    worst = np.unravel_index(np.argmax(errors), errors.shape)
    place = [int(index) for index in (worst[1:] if len(got) == 1 else worst)]
    text = (
        f"element {place} is {got[worst]:.8g}, and by {source} {want[worst]:.8g}: "
        f"error {errors[worst]:.1e}, tolerance {tolerance:g} "
        f"({np.count_nonzero(errors > tolerance)} of {errors.size} elements are beyond it)"
    )
    return Comparison(float(errors[worst]), tolerance, text)
