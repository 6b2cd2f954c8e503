"""What a GLSL shader declares. It is read as text, with no preprocessor, so this is good only for a draft."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BLOCK = re.compile(
    r"(?:\w+\s+)*layout\s*\(([^()]*)\)[\w\s]*?\b(?:buffer|uniform)\s+(?:\w+\s+)*?(\w+)\s*\{([^{}]*)\}\s*(\w*)"
    r"\s*(?:\[([^\]]*)\])?"
)
_STRUCT = re.compile(r"\bstruct\s+(\w+)\s*\{([^{}]*)\}")
_DECLARATOR = r"(\w+)\s*(?:\[([^\]]*)\])?"
_OPAQUE = re.compile(r"[iu]?(?:64)?(sampler|image|texture)(1D|2D|3D|Cube|Buffer)?(Array)?(Shadow)?")


class Member(NamedTuple):
    type: str
    name: str
    length: str | None  # what stands in an array's brackets

    @property
    def lanes(self) -> int:
        return int(vector[1]) if (vector := re.search(r"vec(\d)$", self.type)) else 1


class Block(NamedTuple):
    text: str
    layout: str
    name: str
    members: str
    instance: str
    length: str | None


class Opaque(NamedTuple):
    """An image, a sampler or a texel buffer."""

    text: str
    variable: Member
    kind: str  # sampler, image or texture
    dim: str | None  # None for a lone sampler
    arrayed: bool
    shadow: bool


def members(text: str) -> list[Member]:
    found = []
    for declaration in re.sub(r"layout\s*\([^()]*\)", "", text).split(";"):
        if parts := re.search(rf"(\w+)\s+((?:{_DECLARATOR}\s*,\s*)*{_DECLARATOR})\s*$", declaration):
            found += [Member(parts[1], each[1], each[2]) for each in re.finditer(_DECLARATOR, parts[2])]
    return found


def structs(text: str) -> dict[str, str]:
    return dict(_STRUCT.findall(text))


def blocks(text: str) -> list[Block]:
    return [Block(each[0], *each.groups()) for each in _BLOCK.finditer(text)]


def _statements(text: str, keyword: str) -> list[str]:
    """Those with a layout and this qualifier."""
    wanted = (r"\blayout\b", rf"\b{keyword}\b")
    found = re.findall(r"(?<![^;{}])[^;{}]*;", re.sub(r"^\s*#.*", "", text, flags=re.MULTILINE))
    return [each for each in found if all(re.search(pattern, each) for pattern in wanted)]


def opaques(text: str) -> Iterator[Opaque | Member]:
    """A plain member is of a type that is none of these."""
    for statement in _statements(text, "uniform"):
        for each in members(statement):
            parts = _OPAQUE.fullmatch(each.type)
            yield Opaque(statement, each, parts[1], parts[2], bool(parts[3]), bool(parts[4])) if parts else each


def located(text: str, direction: str) -> Iterator[tuple[str, Member]]:
    """The inputs or the outputs that have a location, each with it."""
    for statement in _statements(text, direction):
        if location := re.search(r"\blocation\s*=\s*(\w+)", statement):
            yield from ((location[1], each) for each in members(statement))
