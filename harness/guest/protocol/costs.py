"""The conversation about costs: `MeasureCosts` gets, for each module, a `Compiling` and then a `Cost`."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class MeasureCosts:
    files: tuple[str, ...]


@dataclass(frozen=True)
class Compiling:
    """Sent first, so that a crash of the compiler is laid at the right door."""

    file: str


@dataclass(frozen=True)
class Cost:
    file: str
    statistics: dict[str, int] = field(default_factory=dict)  # by the driver's own names
    refusal: str = ""  # why there are none
