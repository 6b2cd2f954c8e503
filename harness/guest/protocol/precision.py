"""What the two sides of the check `precision` tell each other: in the notes of `Noted`, and in the setting."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from .wire import build

CHECK = "precision"


class Change(StrEnum):
    """A way to get other results that Vulkan allows."""

    MEDIUMP = "mediump"
    THROUGH_EXP = "exp"
    FLUSH = "flush"
    TOWARD_ZERO = "rtz"
    SMALLER_QUOTIENT = "down"
    LARGER_QUOTIENT = "up"
    SATURATING_TANH = "tanh"


@dataclass(frozen=True, kw_only=True)
class Spot:
    """A line that a change applies to, or one instruction where the module has no lines."""

    change: str
    file: str | None
    line: int | None
    function: str
    instruction: str
    variable: str | None


@dataclass(frozen=True, kw_only=True)
class Note:
    """It is sent at every submission, so it only counts the spots. They are numbered in the order of the source."""

    module: str  # a hash of the code and the entry point
    counts: dict[str, int] = dataclasses.field(default_factory=dict)  # in the first run: the spots of each change
    last: tuple[Spot, ...] = ()  # in a later one: the last spot of each change that the setting has a range for

    def __str__(self) -> str:
        return json.dumps(dataclasses.asdict(self), separators=(",", ":"))

    @staticmethod
    def read(text: str) -> "Note":
        return build(Note, json.loads(text))


@dataclass(frozen=True)
class Setting:
    """As text: `flush,rtz` for changes that are made everywhere, `MODULE/flush/0/3` for a range of spots."""

    everywhere: tuple[Change, ...] = ()
    ranges: Mapping[tuple[str, Change], range] = dataclasses.field(default_factory=dict)

    def __str__(self) -> str:
        ranges = (f"{module}/{change}/{at.start}/{at.stop}" for (module, change), at in self.ranges.items())
        return ",".join((*self.everywhere, *sorted(ranges)))

    @staticmethod
    def read(text: str) -> "Setting":
        rules = [rule.split("/") for rule in text.split(",") if rule]
        ranges = {(rule[0], Change(rule[1])): range(int(rule[2]), int(rule[3])) for rule in rules if len(rule) > 1}
        return Setting(tuple(Change(rule[0]) for rule in rules if len(rule) == 1), ranges)
