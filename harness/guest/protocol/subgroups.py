"""What the host and the instrumenter tell each other for the check `subgroups`."""

import dataclasses
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

CHECK = "subgroups"

# What a line does with subgroups. Those that more often hold a fault come first.
Role = Literal["first word", "lane", "size", "combination", "count", "position", "election"]


@dataclass(frozen=True, kw_only=True)
class Setting:
    """One second run. `guest/layers/checker/subgroups.c` reads the numbers too."""

    size: int
    filled: int  # so many invocations are put into each subgroup, unless the pipeline must have full ones
    native: int  # the size that the driver has in this run
    usual: int  # and had in the first
    spared: frozenset[str] = frozenset()  # the keys of lines that still see the usual size

    def __str__(self) -> str:
        return "/".join(map(str, (self.size, self.filled, self.native, self.usual, *sorted(self.spared))))

    @classmethod
    def parse(cls, text: str) -> Self:
        words = text.split("/")
        size, filled, native, usual = map(int, words[:4])
        return cls(size=size, filled=filled, native=native, usual=usual, spared=frozenset(words[4:]))


@dataclass(frozen=True, kw_only=True)
class Suspect:
    """A line that depends on subgroups. In a module without debug information, each instruction is one."""

    key: str
    role: Role
    what: str  # as GLSL calls it
    file: str | None
    line: int | None
    function: str
    instruction: str


def write_note(suspects: Iterable[Suspect]) -> str:
    return json.dumps([dataclasses.astuple(each) for each in suspects])


def read_note(note: str) -> list[Suspect]:
    names = [field.name for field in dataclasses.fields(Suspect)]
    return [Suspect(**dict(zip(names, row, strict=True))) for row in json.loads(note)]
