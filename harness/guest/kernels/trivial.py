"""Finds the checks of a case that a shader could pass without computing anything."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compare import tolerance_of, would_pass
from .content import Content


def trivial_checks(contents: Mapping[str, Content], actual: Mapping[str, NDArray[Any]]) -> Iterator[str]:
    for name, content in contents.items():
        if not content.spec.trivial and (problem := _problem(content, actual[name])):
            yield f"{name}: {problem}"
            yield f"  if that is meant, add `trivial: REASON` to the {content.spec.noun} {name}"


def _problem(content: Content, actual: NDArray[Any]) -> str | None:
    spec, expected, tolerance = content.spec, content.expected, tolerance_of(content)
    if spec.golden:
        if not spec.poisoned and would_pass(content, actual):
            return "its picture is what it held before the run, which a shader that draws nothing gives too"
        return None if actual.any() else "its picture is all zeros, which a shader that computes nothing gives too"
    if expected is None:
        unchecked = any(use.written for use in content.uses) and not spec.scratch
        return "it is an output that was not written, and it has no `expect:` to say so" if unchecked else None
    if not spec.poisoned and would_pass(content, content.initial):
        return f"a shader that left it untouched would pass (tolerance: {tolerance})"
    spelt_out = _is_literal(spec.expect)  # `expect: 0` and `expect: nan` are no accident
    if not np.isfinite(expected).any() and not spelt_out:
        return "its reference is all NaN or infinity"
    if not expected.any():
        return None if spelt_out else "its reference is all zeros, which a shader that computes nothing gives too"
    if would_pass(content, np.zeros_like(expected)):
        largest = np.abs(expected.astype(np.float64)).max()
        return f"zeros would pass: its largest expected value is {largest:.3g} (tolerance: {tolerance})"
    return None


def _is_literal(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_literal, value))
    return isinstance(value, int | float) or value in ("nan", "inf", "-inf")
