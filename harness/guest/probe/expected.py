"""What each kernel must leave behind, worked out without running it."""

import struct
from collections.abc import Callable

from .scenarios import CHAINS, UNROLL, Scenario

WORD = 1 << 32


def operands(scenario: Scenario) -> tuple[int, int]:
    """Floats alternate between x and 37 - x, which every type holds exactly. Integers wrap around."""
    if scenario.dtype == "uint8":
        return 77, 0x01020305
    return (5, 7) if scenario.dtype.startswith("uint") else (-1, 37)


def one_and_minus_one(dtype: str) -> tuple[bytes, bytes]:
    if dtype == "float16":
        return struct.pack("<e", 1), struct.pack("<e", -1)
    table = {"int8": "01 ff", "bfloat16": "803f 80bf", "float8_e4m3": "38 b8", "float8_e5m2": "3c bc"}
    one, minus = table[dtype].split()
    return bytes.fromhex(one), bytes.fromhex(minus)


def _affine(value: int, factor: int, addend: int, steps: int, modulus: int) -> int:
    """value * factor + addend, that many times over, by repeated squaring."""
    while steps:
        if steps & 1:
            value = (value * factor + addend) % modulus
        factor, addend, steps = factor * factor % modulus, (addend * factor + addend) % modulus, steps >> 1
    return value


def _iterate(step: Callable[[int], int], value: int, steps: int) -> int:
    """For a function with few values, which soon goes round in a circle."""
    seen: dict[int, int] = {}
    while len(seen) < steps and value not in seen:
        seen[value] = len(seen)
        value = step(value)
    if len(seen) == steps:
        return value
    start = seen[value]
    return list(seen)[start + (steps - start) % (len(seen) - start)]


def turns(scenario: Scenario, loops: int) -> int:
    return _affine(0, operands(scenario)[0] ** 2, 1, loops, WORD)


def total(scenario: Scenario, loops: int, lane: int, depth: int = 0) -> int:
    """The sum that a thread reports. `depth` is the K of a matrix product."""
    a, b = operands(scenario)
    if scenario.kind == "matrix":
        return sum(b + chain + depth * (loops % 2) for chain in range(4))

    def dot(value: int) -> int:
        return a + sum(x * y for x, y in zip(value.to_bytes(4, "little"), b.to_bytes(4, "little"), strict=True))

    bits = int(scenario.dtype.removeprefix("uint")) if scenario.dtype.startswith("uint") else 32
    starts, steps = range(lane % 4, lane % 4 + CHAINS), loops * UNROLL
    ends = [_iterate(dot, x, steps) if bits == 8 else _affine(x, a, b, steps, 1 << bits) for x in starts]
    return sum(end ^ end >> 32 for end in ends) % WORD
