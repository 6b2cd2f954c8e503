"""What is wrong with a buffer or an image after a run, in words that lead to the fault."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import compare_texels
from .content import Content
from .distance import bits, errors

WORST = 5


def faults(content: Content, actual: NDArray[Any]) -> Iterator[str]:
    name, spec, same = content.name, content.spec, bits(actual) == bits(content.initial)
    if content.expected is None:
        if not (spec.scratch or spec.golden or same.all()):
            yield f"{name}: an input was changed in {_count(content, ~same)}: {_span(content, ~same)}"
            yield "  give it `expect:`, or `scratch: true`, if the shader is meant to write it"
        return
    unwritten = left_unwritten(content, actual)
    yield from never_written(content, unwritten)
    if not (wrong := wrong_elements(content, actual) & ~unwritten).any():
        return
    yield f"{name}: {_count(content, wrong)} differ (tolerance: {tolerance_of(content)}): {_span(content, wrong)}"
    error, allowed = errors(actual, content.expected), _allowed(content, content.expected)
    if texels := content.texels:
        excess = np.where(wrong, error - allowed, 0)
        yield from islice(compare_texels.worst(name, texels, excess, actual, content.expected), WORST)
        yield from compare_texels.rearranged(texels, actual, lambda changed: would_pass(content, changed))
    else:
        yield from _axes(wrong)
        places = np.flatnonzero(wrong)
        for at in places[np.argsort(allowed.flat[places] - error.flat[places], kind="stable")[:WORST]]:
            got, wanted = actual.flat[at], content.expected.flat[at]
            yield f"  {name}{_index(at, actual)} = {got!s}, expected {wanted!s}, off by {error.flat[at]:.3g}"
    if actual.dtype.kind == "f" and np.isnan(actual[wrong]).any():
        yield "  a NaN can come from reading past the end of a buffer, or from an output that was not yet written"
    elif not spec.poisoned and same[wrong].all():
        yield "  they all still hold their first values, so they were probably never written"
    if not texels:
        yield from _misplaced(name, actual, content.expected, np.flatnonzero(wrong))


def left_unwritten(content: Content, actual: NDArray[Any]) -> NDArray[np.bool_]:
    """One channel of one texel may keep its value by chance, so only whole texels and whole channels count."""
    same = np.asarray((bits(actual) == bits(content.initial)) & content.spec.poisoned)
    if not (content.texels and content.texels.channels):
        return same
    return np.asarray(same.all(-1, keepdims=True) | same.reshape(-1, content.texels.channels).all(0))


def never_written(content: Content, mask: NDArray[np.bool_]) -> Iterator[str]:
    if mask.any():
        yield f"{content.name}: {_count(content, mask)} never written: {_span(content, mask)}"
        if any(use.role == "target" for use in content.uses):
            yield "  if the draw is not meant to cover them, give the image a `clear:` color"
        elif not content.texels:
            yield from _axes(mask)


def tolerance_of(content: Content) -> str:
    if not content.texels or content.texels.step(content.initial) is None:
        return str(content.tolerance)
    return f"{content.tolerance}, and ".removeprefix("none, and ") + f"the rounding of {content.texels.format}"


def wrong_elements(content: Content, actual: NDArray[Any]) -> NDArray[np.bool_]:
    expected = content.initial if content.expected is None else content.expected
    return errors(actual, expected) > _allowed(content, expected)


def would_pass(content: Content, actual: NDArray[Any]) -> bool:
    return not wrong_elements(content, actual).any()


def _allowed(content: Content, expected: NDArray[Any]) -> NDArray[np.float64]:
    tolerance, texels, rounding = content.tolerance, content.texels, np.zeros(())
    with np.errstate(all="ignore"):
        size = np.abs(expected.astype(np.float64))
        unit = np.spacing(np.abs(expected)).astype(np.float64) if expected.dtype.kind == "f" else 1.0
        floor = tolerance.absolute + tolerance.of_largest * size.max(initial=0, where=np.isfinite(size))
        if texels and (step := texels.step(expected)) is not None:
            unit, rounding = step, texels.format.rounding(step)
        allowed = floor + tolerance.relative * size + tolerance.ulp * unit + rounding
    return np.where(np.isfinite(allowed), allowed, 0)


def _index(at: Any, array: NDArray[Any]) -> str:
    return str([int(each) for each in np.unravel_index(at, array.shape)])


def _count(content: Content, mask: NDArray[np.bool_]) -> str:
    if content.texels:
        return compare_texels.count(content.texels, mask)
    return f"{np.count_nonzero(mask)} of {mask.size} elements"


def _span(content: Content, mask: NDArray[np.bool_]) -> str:
    if content.texels:
        return compare_texels.region(content.texels, mask)
    first, last = (content.name + _index(at, mask) for at in np.flatnonzero(mask)[[0, -1]])
    return first if first == last else f"{first} to {last}"


def _axes(mask: NDArray[np.bool_]) -> Iterator[str]:
    """A fault that keeps to a border, or to every nth place, shows as a short list on one axis."""
    for axis, length in enumerate(mask.shape):
        hit = np.flatnonzero(mask.any(axis=tuple(other for other in range(mask.ndim) if other != axis)))
        steps = set(np.diff(hit).tolist())
        if len(hit) == length or (mask.ndim == 1 and steps <= {1}):
            continue
        if len(hit) > 4 and len(steps) == 1:
            where = f"{hit[0]} to {hit[-1]}" + (f" in steps of {steps.pop()}" if steps != {1} else "")
        else:
            where = ", ".join(map(str, hit[:8])) + (", ..." if len(hit) > 8 else "")
        yield f"  on axis {axis} (length {length}) only at {where}"


def _misplaced(name: str, actual: NDArray[Any], expected: NDArray[Any], wrong: NDArray[Any]) -> Iterator[str]:
    """Right values in wrong places point at an index, not at the arithmetic."""
    if expected.size > 1 << 16 or not np.isfinite(expected).all():
        return
    wanted = expected.astype(np.float64).ravel()
    window = 4 * float(np.finfo(expected.dtype).eps) * np.abs(wanted).max() if expected.dtype.kind == "f" else 0.5
    if wanted.size * window > 0.02 * np.ptp(wanted):  # values this crowded would match by chance
        return
    sample = wrong[:64]
    matches = [(at, np.flatnonzero(np.abs(wanted - float(actual.flat[at])) <= window)) for at in sample]
    moved = [(at, found[0]) for at, found in matches if len(found) == 1 and found[0] != at]
    if len(moved) >= max(3, len(sample) // 5):
        pairs = ", ".join(f"{name}{_index(at, actual)} belongs at {_index(home, actual)}" for at, home in moved[:3])
        yield f"  right values are in wrong places, so check strides and offsets: {pairs}"
