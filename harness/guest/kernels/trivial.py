"""Finds the checks of a case that a shader could pass without computing anything."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..module.stores import written_variables
from .arrays import Content
from .compare import would_pass
from .steps import Step


def trivial_checks(steps: Sequence[Step], contents: Mapping[str, Content]) -> Iterator[str]:
    outputs = {name for step in steps for name in _outputs(step)}
    for name, content in contents.items():
        if not content.spec.trivial and (problem := _problem(content, is_output=name in outputs)):
            yield f"{name}: {problem}"
            yield f"  if that is meant, add `trivial: REASON` to the buffer {name}"


def _outputs(step: Step) -> Iterator[str]:
    written = written_variables(step.module)
    for slot, name in step.buffers.items():
        if any(block.write_only or block.variable in written for block in step.blocks(slot)):
            yield name


def _problem(content: Content, *, is_output: bool) -> str | None:
    spec, expected, tolerance = content.spec, content.expected, content.tolerance
    if expected is None:
        unchecked = is_output and not spec.scratch
        return "it is an output that was not written, and it has no `expect:` to say so" if unchecked else None
    if not spec.poisoned and would_pass(content.initial, expected, tolerance):
        return f"a shader that left it untouched would pass (tolerance: {tolerance})"
    spelt_out = _is_literal(spec.expect)  # `expect: 0` and `expect: nan` are no accident
    if not np.isfinite(expected).any() and not spelt_out:
        return "its reference is all NaN or infinity"
    if not expected.any():
        return None if spelt_out else "its reference is all zeros, which a shader that computes nothing gives too"
    if would_pass(np.zeros_like(expected), expected, tolerance):
        largest = np.abs(expected.astype(np.float64)).max()
        return f"zeros would pass: its largest expected value is {largest:.3g} (tolerance: {tolerance})"
    return None


def _is_literal(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_literal, value))
    return isinstance(value, int | float) or value in ("nan", "inf", "-inf")
