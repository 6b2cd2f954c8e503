"""Reads the numbers and masks of a device's description, in each of the spellings that tools have used."""

import functools
from collections.abc import Mapping
from contextlib import suppress

from harness.errors import InputError
from harness.suites.checks.profiles.model import Number
from harness.suites.checks.profiles.registry import Limit, registry

Value = Number | tuple[Number, ...]
_BOUNDS = {"I": (0, 2**32 - 1), "i": (-(2**31), 2**31 - 1), "Q": (0, 2**64 - 1), "f": (-3.5e38, 3.5e38)}


class BadProfile(InputError):
    """Its message lacks the file's name."""


@functools.cache
def _known() -> dict[str, Limit]:
    return {limit.name: limit for limit in registry().limits}


def number(name: str, value: object, type: str = "Q") -> Number:
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value) if type == "f" else int(value, 0)
    low, high = _BOUNDS[type]
    if not isinstance(value, int | float) or not low <= value <= high or (type != "f" and value != int(value)):
        raise BadProfile(f"{name} cannot be {value!r}")
    return int(value) if value == int(value) else value


def mask(name: str, value: object) -> int:
    """A number, or a list of bits' names. A bit that is newer than the harness is passed over."""
    if not isinstance(value, list):
        return int(number(name, value))
    bits = (registry().constants.get(bit, 0) if isinstance(bit, str) else int(number(name, bit)) for bit in value)
    return functools.reduce(int.__or__, bits, 0)


def read_limits(members: Mapping[str, object]) -> dict[str, Value]:
    """Those members of a structure that a profile can set."""
    return {name: _read(_known()[name], value) for name, value in members.items() if name in _known()}


def _read(limit: Limit, value: object) -> Value:
    if limit.rule == "mask":
        return mask(limit.name, value) & int(_BOUNDS[limit.type][1])
    if limit.length == 1:
        found = number(limit.name, value, limit.type)
        if "Alignment" in limit.name and int(found).bit_count() > 1:
            raise BadProfile(f"{limit.name} must be a power of two, and is {found}")
        return found
    parts = [value.get("width"), value.get("height")] if isinstance(value, dict) else value
    if not isinstance(parts, list | tuple) or len(parts) != limit.length:
        raise BadProfile(f"{limit.name} must be a list of {limit.length} numbers, and is {value!r}")
    return tuple(number(limit.name, part, limit.type) for part in parts)


def parts_of(value: Value) -> tuple[Number, ...]:
    return value if isinstance(value, tuple) else (value,)


def rules_of(limit: Limit) -> tuple[str, ...]:
    """One for each of its numbers."""
    return ("least", "most") if limit.rule == "range" else (limit.rule,) * limit.length


def more_generous(name: str, first: Value, second: Value) -> Value:
    """For a limit that a file gives twice."""
    parts = tuple(
        max(a, b) if rule == "most" else min(a, b) if rule == "least" else int(a) | int(b)
        for rule, a, b in zip(rules_of(_known()[name]), parts_of(first), parts_of(second), strict=True)
    )
    return parts if isinstance(first, tuple) else parts[0]
