"""The places at which an instrumented module reports, and the file in which the checker layer gets them.

`guest/layers/checker/program.h` declares the same numbers and structures.
"""

import json
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from ..module.places import Place

MOST_SITES = 0xFFFF


class Kind(IntEnum):
    """What a record of the site means. Each record has two words of its own, `x` and `y`."""

    NONE = 0
    READ = 1  # for these five, x is the offset and y has the parts that `accesses.py` gives it
    WRITE = 2
    ATOMIC_READ = 3
    ATOMIC = 4
    BARRIER = 5  # x stands for the calls that led here, and y says whether it is a fence too
    SUBGROUP_BARRIER = 6  # x is the subgroup
    FENCE = 7
    END = 8  # x is the size of the workgroup
    FINDING = 9  # the text may hold {x} and {y}
    UNCHECKED = 10
    SINK = 11  # a value that must not be used was; x holds the site of its origin
    ORIGIN = 12  # never recorded; the text says what made the value
    MEMORY_ORIGIN = 13  # the same, for a read of device memory
    MARKS = 14  # x and y are the marks of line coverage from `base` on
    ROWS = (
        15  # comes before the access of a cooperative matrix. x is their distance; y has their number and their length
    )
    START = 16  # x and y are the pixel, or the vertex and the instance. With `base`, those alike are in order
    FIXED_READS = 17  # x and y have a bit for each of the sites after this one. They read at their own `base`
    OUTPUT = 18  # x has the components that a fragment has not written


class Space(IntEnum):
    STORAGE = 0
    UNIFORM = 1
    ADDRESS = 2
    SHARED = 3
    IMAGE = 4


@dataclass(frozen=True)
class Memory:
    """What a variable refers to."""

    space: Space
    set: int = 0
    binding: int = 0  # for shared memory, a number that variables have in common if they overlap


@dataclass(frozen=True, kw_only=True)
class Site:
    kind: Kind
    place: Place | None = None
    check: str = ""
    text: str = ""
    variable: str | None = None
    memory: Memory | None = None
    size: int = 0  # of an access, in bytes
    unit: int = 0  # of one of its components
    base: int = 0  # where the array of open length starts, if it is indexed
    stride: int = 0  # and the distance between its elements
    in_rows: bool = False  # the access stands for all that the ROWS before it describes


class Sites:
    def __init__(self) -> None:
        self.all = [Site(kind=Kind.NONE)]
        self._numbers: dict[tuple[object, ...], int] = {}

    def add(self, site: Site) -> int:
        """Instructions on one line share a number if all else is alike."""
        place = site.place
        on_line = place and place.line and site.kind != Kind.BARRIER
        key = (place[:2] if place and on_line else place, *(v for name, v in vars(site).items() if name != "place"))
        if key not in self._numbers:
            self._numbers[key] = len(self.all)
            self.all.append(site)
        return self._numbers[key]


def pack(code: bytes, patch: int, sites: Sequence[Site], announcements: Sequence[tuple[str, str]]) -> bytes:
    """`patch` is the word of `code` that takes the trace's address; `announcements` are events and their fields."""
    pool, known = bytearray(), dict[str, int]()

    def text(value: str) -> int:
        if value not in known:
            known[value] = len(pool)
            pool.extend(value.encode() + b"\0")
        return known[value]

    memories = {memory: number for number, memory in enumerate(dict.fromkeys(s.memory for s in sites if s.memory))}
    words = array("I", (0, len(code) // 4, patch, len(sites), len(memories), len(announcements)))
    words.frombytes(code)
    for site in sites:
        words.extend((site.kind, memories[site.memory] if site.memory else 0, site.size, site.unit, site.base))
        words.extend((site.stride, site.in_rows))
        words.extend(map(text, (site.check, site.text, site.variable or "", str(site.place or ""), _fields(site))))
    written = {site.memory for site in sites if site.kind in (Kind.WRITE, Kind.ATOMIC)}
    for memory in memories:
        words.extend((memory.space, memory.set, memory.binding, memory in written))
    for announcement in announcements:
        words.extend(map(text, announcement))
    words[0] = 4 * len(words) + len(pool)
    return words.tobytes() + pool


def _fields(site: Site) -> str:
    """The members of a `Found` that say where it is."""
    fields: dict[str, object] = {"variable": site.variable}
    if place := site.place:
        fields |= {"file": place.file, "line": place.line, "function": place.function, "instruction": place.instruction}
    return json.dumps(fields)[1:-1]
