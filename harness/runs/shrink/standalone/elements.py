"""How an output's bytes are read as numbers, and which of them differ. The program and the report both go by this."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.guest.kernels.formats import Format, named_format
from harness.runs.shrink.standalone.fault import CannotWrite, Output, Resource

TYPES = (*(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)), "float16", "float32", "float64")
_ALMOST_ONE = 1 - 2**-14  # a store into a small format may round either way, by less than a step


class Difference(NamedTuple):
    element: int
    expected: Any
    got: Any
    error: float
    ulps: float  # the error, in gaps between numbers of this size


@dataclass(frozen=True)
class Reading:
    """The last five are the members of an `Output` in c/compare.c."""

    stored: str  # NumPy's name for what memory holds
    format: Format | None
    reader: str  # a function of c/compare.c, without `as_`
    absolute: float
    relative: float
    ulps: float
    epsilon: float
    least_gap: float

    def values(self, data: bytes) -> NDArray[Any]:
        """In the order of memory."""
        stored = np.frombuffer(data, self.stored, len(data) // np.dtype(self.stored).itemsize)
        if not self.format:
            return stored
        if "_PACK" in self.format.vulkan:
            return self.format.decode(stored).ravel()
        return self.format.values(stored.reshape(-1, self.format.channels)).ravel()

    @property
    def digits(self) -> int:
        """Enough to tell any two elements apart."""
        return 20 if "int" in self.reader else 17 if self.reader == "float64" else 9 if "32" in self.reader else 6


def format_of(resource: Resource) -> Format | None:
    return named_format(resource.format) if resource.format else None


def reading_of(output: Output) -> Reading:
    """A format that the harness cannot decode is compared byte by byte."""
    format, tolerance = format_of(output.of), output.tolerance
    if format and (format.kind == "SRGB" or format.name == "rgb565"):
        format = None
    stored = format.stored.name if format else "uint8" if output.of.format else output.dtype
    if stored not in TYPES:
        raise CannotWrite(f"it cannot compare elements of the type {stored}")
    reader, epsilon, least_gap = stored, 0.0, 1.0
    if stored.startswith("float"):
        epsilon, least_gap = float(np.finfo(stored).eps), float(np.finfo(stored).smallest_subnormal)
    if format and format.normalized:
        reader, least_gap = (
            f"{format.kind.lower()}{format.bits[0]}",
            1 / (2 ** int(format.bits[0] - (format.kind == "SNORM")) - 1),
        )
    if format and "_PACK" in format.vulkan:
        reader = format.name
    if reader == "r11f_g11f_b10f":
        epsilon, least_gap = 2.0**-5, 2.0**-19  # of blue, the coarsest
    rounding = _ALMOST_ONE * bool(format and (format.normalized or epsilon > 1e-4))
    values = Reading(stored, format, reader, 0, 0, 0, 0, 0).values(output.expected).astype(np.float64)
    largest = float(np.abs(values).max(initial=0, where=np.isfinite(values)))
    absolute = tolerance.absolute + tolerance.of_largest * largest
    return Reading(stored, format, reader, absolute, tolerance.relative, tolerance.ulp + rounding, epsilon, least_gap)


def differences(output: Output, most: int) -> tuple[list[Difference], int, int]:
    """The worst elements of `got`, how many differ, and how many there are."""
    reading = reading_of(output)
    expected, got = reading.values(output.expected), reading.values(output.got or output.expected)
    with np.errstate(all="ignore"):
        size = np.abs(expected.astype(np.float64))
        gap = np.maximum(reading.epsilon * np.exp2(np.floor(np.log2(size))), reading.least_gap)
        allowed = np.where(np.isfinite(size), reading.absolute + reading.relative * size + reading.ulps * gap, 0)
        error = np.abs(got.astype(np.longdouble) - expected.astype(np.longdouble)).astype(np.float64)
        ulps = error / gap
        wrong = np.flatnonzero(~((got == expected) | (np.isnan(got) & np.isnan(expected)) | (error <= allowed)))
        worst = wrong[np.argsort(np.nan_to_num(allowed - error, nan=-np.inf)[wrong], kind="stable")[:most]]
    found = [Difference(int(at), expected[at], got[at], float(error[at]), float(ulps[at])) for at in sorted(worst)]
    return found, len(wrong), len(expected)
