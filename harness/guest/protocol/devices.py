"""The conversations about devices: `Describe` gets a `Described` for each, and `Measure` a `Rate` for each scenario."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Describe:
    """Asks for the visible devices, hardware first."""


@dataclass(frozen=True, kw_only=True)
class Described:
    name: str  # of the driver
    device: str
    kind: str
    version: str
    api_version: str
    subgroup_size: int
    limits: dict[str, int]
    features: dict[str, bool]
    matrix_shapes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Measure:
    modules: str  # their folder
    device: int  # its place among the described
    scenarios: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Rate:
    name: str
    unit: str
    status: Literal["ok", "unsupported", "not compiled", "failed"]
    value: float | None = None
    reason: str = ""
