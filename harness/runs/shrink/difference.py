"""How the outputs of two sides differ, and whether a changed case still shows that same difference."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from harness.guest.kernels.distance import bits, errors
from harness.guest.protocol.kernels import Tolerance
from harness.runs.shrink.case import Case, Contents, Held
from harness.runs.shrink.elements import lanes

# An element may be off by this share of its own size and of the size of its buffer's typical element.
SHARES = {"float16": 5e-3, "float32": 1e-5, "float64": 1e-12}
_DRIFT = 4  # a step may change the size of an error by this factor
_NEAR = 0.1  # a value so near to the right one was computed, even if it is what the element held before

# What the bad side has: a wrong number, NaN or infinity, the element's old value, a number where the good side has
# none, or a new value where the good side writes nothing. The first that occurs is the one that is followed.
Kind = Literal["value", "not finite", "unwritten", "finite", "written"]
Mask = NDArray[np.bool_]


def _sizes(values: NDArray[Any]) -> NDArray[np.float64]:
    with np.errstate(all="ignore"):
        return np.asarray(np.abs(values.astype(np.float64)))


def beyond(held: Held, got: NDArray[Any], expected: NDArray[Any], tolerance: Tolerance) -> Mask:
    """The elements that a `kernels` case would call wrong."""
    with np.errstate(all="ignore"):
        allowed = tolerance.absolute + tolerance.relative * _sizes(expected)
        if held.format and (step := held.format.step(expected.reshape(-1, held.format.channels))) is not None:
            allowed = allowed + (tolerance.ulp * step + held.format.rounding(step)).ravel()
    return errors(got, expected) > np.where(np.isfinite(allowed), allowed, 0)


def _typical(held: Held, expected: NDArray[Any], among: Mask | bool = True) -> float:
    """The median, and each size counts once: the largest value, or the commonest, is often that of padding."""
    sizes, changed = _sizes(expected), bits(expected) != bits(held.seen())
    usable = among & np.isfinite(sizes) & (sizes > 0)
    chosen = np.unique(sizes[usable & changed] if (usable & changed).any() else sizes[usable])
    return float(chosen[(len(chosen) - 1) // 2]) if len(chosen) else 0.0


def tolerance_for(held: Held, expected: NDArray[Any], share: float | None, among: Mask | bool = True) -> Tolerance:
    """`share` is the user's, for floats. Two drivers may round a texel to either side of the true value."""
    if expected.dtype.kind != "f":
        return Tolerance()
    share, coarse = SHARES[expected.dtype.name] if share is None else share, held.format and held.format.bits[0] < 32
    return Tolerance(float(f"{share * _typical(held, expected, among):.2g}"), share, int(bool(coarse and share)))


@dataclass(frozen=True, kw_only=True)
class Difference:
    name: str
    dtype: str
    kind: Kind
    tolerance: Tolerance
    elements: NDArray[Any]  # their indices; the next two have a value for each
    got: NDArray[Any]
    expected: NDArray[Any]
    severity: float  # the largest error as a share of the value, up to 1

    @property
    def worst(self) -> int:
        """A position in `elements`."""
        return int(np.argmax(errors(self.got, self.expected)))

    def still(self, case: Case, bad: Contents, good: Contents) -> "Difference | None":
        """What another case shows of it: the same elements, wrong in the same way and by about as much."""
        held = replace(case.held[self.name], dtype=self.dtype)
        got, expected = held.seen(bad[self.name]), held.seen(good[self.name])
        wrong = _kinds(held, got, expected, self.tolerance)[self.kind]
        old = self._only(self.elements < len(wrong))
        new = replace(old, got=got[old.elements], expected=expected[old.elements])
        kept = wrong[old.elements]
        if self.kind == "value":
            with np.errstate(all="ignore"):
                growth = errors(new.got, new.expected) / errors(old.got, old.expected)
                as_share = growth * _sizes(old.expected) / _sizes(new.expected)
                kept &= np.fmin(abs(np.log(growth)), abs(np.log(as_share))) <= np.log(_DRIFT)
        return new._only(kept) if kept.any() else None

    def _only(self, mask: Mask) -> "Difference":
        return replace(self, elements=self.elements[mask], got=self.got[mask], expected=self.expected[mask])


def _kinds(held: Held, got: NDArray[Any], expected: NDArray[Any], tolerance: Tolerance) -> dict[Kind, Mask]:
    wrong, before = beyond(held, got, expected, tolerance), bits(held.seen())
    far = ~(errors(got, expected) <= _NEAR * _sizes(expected)) | ~np.isfinite(expected)
    unwritten, written = (wrong & far & (bits(each) == before) for each in (got, expected))
    both = wrong & ~unwritten & ~written
    return {
        "value": both & np.isfinite(got) & np.isfinite(expected),
        "not finite": both & ~np.isfinite(got),
        "unwritten": unwritten,
        "finite": both & np.isfinite(got) & ~np.isfinite(expected),
        "written": written,
    }


def _views(held: Held) -> Iterator[tuple[Held, Mask]]:
    """A block of several types is compared once as each. What lies past the test's own range is not."""
    masks = lanes(held.block, len(held.data)) if held.types else {held.dtype: np.ones(held.seen().size, bool)}
    for name, mask in masks.items():
        if held.own:
            mask[held.own // np.dtype(name).itemsize :] = False
        yield replace(held, dtype=name), mask


def differences(
    case: Case, bad: Contents, good: Contents, share: float | None, again: Contents | None = None
) -> list[Difference]:
    """One for each buffer or image, the gravest first. An element counts only if `again` has what `bad` has there."""
    found = []
    for name in (name for name in case.held if name in bad and bad[name] != good.get(name, bad[name])):
        for held, among in _views(case.held[name]):
            got, expected = held.seen(bad[name]), held.seen(good[name])
            tolerance = tolerance_for(held, expected, share, among)
            steady = among & ~beyond(held, held.seen((again or {}).get(name, bad[name])), got, tolerance)
            masks = {kind: mask & steady for kind, mask in _kinds(held, got, expected, tolerance).items()}
            if kind := next((kind for kind, mask in masks.items() if mask.any()), None):
                at = np.flatnonzero(masks[kind])
                with np.errstate(all="ignore"):
                    shares = errors(got[at], expected[at]) / (_sizes(expected[at]) + _typical(held, expected, among))
                found.append(
                    Difference(
                        name=name,
                        dtype=held.dtype,
                        kind=kind,
                        tolerance=tolerance,
                        elements=at,
                        got=got[at],
                        expected=expected[at],
                        severity=float(np.fmin(shares, 1).max()),
                    )
                )
    return sorted(found, key=lambda each: (each.kind == "written", -each.severity))
