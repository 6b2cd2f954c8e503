"""Reads cases/*.txt. docs/ports.md describes the format."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .parameters import CUSTOM_LAYER, Values, parameters_of, vulkan_layers
from .variants import ALWAYS, ON_REQUEST, WHERE_SUPPORTED

_CHOICE = re.compile(r"\{([^{}]*)\}")
_RANGE = re.compile(r"(-?[\d.]*\d)\.\.(-?[\d.]+)")
_TYPES = ("f32", "f16", "i8", "i32")
_FLAGS = ("exact", "hints", "half", "fp32")


class TableError(Exception):
    pass


@dataclass(frozen=True)
class Input:
    shape: tuple[int, ...]  # in NumPy's order, the reverse of the table's; () is an empty blob
    type: str = ""  # by default the variant's
    low: float = -1.5
    high: float = 1.5
    pack: int = 0
    batch: int = 1


@dataclass(frozen=True)
class Case:
    name: str
    layer: str
    inputs: tuple[Input, ...]
    parameters: Values
    switches: dict[str, bool]
    flags: frozenset[str]
    outputs: int


@dataclass(frozen=True)
class Row:
    """A case before its words are understood, which only the cases that run need."""

    name: str
    layer: str
    words: tuple[str, ...]
    place: str

    def case(self) -> Case:
        try:
            return _parse_case(self)
        except (ValueError, OSError) as error:
            raise TableError(f"{self.place}: {error}") from None


def read_rows(folder: Path) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for path in sorted(folder.glob("*.txt")):
        for row in _read_table(path):
            if row.name in rows:
                raise TableError(f"{row.place}: {row.name} is already at {rows[row.name].place}")
            rows[row.name] = row
    return rows


def check_rows(rows: dict[str, Row]) -> None:
    """Every line must make sense, and a layer that a new ncnn brings must get a case."""
    for row in rows.values():
        row.case()
    tested = {row.layer.lower() for row in rows.values()}
    if missing := (vulkan_layers() | {CUSTOM_LAYER.lower()}) - tested:
        raise TableError(f"no case tests {', '.join(sorted(missing))}")


def _read_table(path: Path) -> Iterator[Row]:
    layers: list[str] = []
    shared: list[str] = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        place, line = f"{path.name}:{number}", line.partition("#")[0].strip()
        if header := re.fullmatch(r"\[([\w ]+)\](.*)", line):
            layers, shared = header[1].split(), header[2].split()
        elif line:
            label, *words = line.split()
            if not layers or not words or not re.fullmatch(r"[\w-]+", label):
                raise TableError(f"{place}: expected a label, inputs and parameters below a [Layer] line")
            text = " ".join([words[0], *shared, *words[1:]])
            for layer, (suffix, chosen) in itertools.product(layers, _choices(text)):
                yield Row(f"{layer}.{label}{suffix}", layer, tuple(chosen.split()), place)


def _choices(text: str) -> Iterator[tuple[str, str]]:
    """Every combination of the {a,b} groups: what it adds to the name, and the text with it filled in."""
    parts = _CHOICE.split(text)
    for chosen in itertools.product(*(group.split(",") for group in parts[1::2])):
        parts[1::2] = chosen
        yield "".join("-" + re.sub(r"\W", "_", choice.lstrip("+:")) for choice in chosen if choice), "".join(parts)


def _parse_case(row: Row) -> Case:
    known = parameters_of(row.layer)
    parameters: Values = {}
    switches: dict[str, bool] = {}
    flags, outputs = set(), 1
    for word in row.words[1:]:
        key, equals, value = word.partition("=")
        if word in _FLAGS:
            flags.add(word)
        elif word[0] in "+-" and word[1:] in ALWAYS | WHERE_SUPPORTED | ON_REQUEST:
            switches[word[1:]] = word[0] == "+"
        elif key == "outputs":
            outputs = int(value)
        elif equals and key in known:
            parameters[key] = known[key].parse(value)
        else:
            raise ValueError(f'unknown word "{word}"; the parameters of {row.layer} are: {", ".join(known) or "none"}')
    inputs = () if row.words[0] == "none" else tuple(_parse_input(text) for text in row.words[0].split("+"))
    return Case(row.name, row.layer, inputs, parameters, switches, frozenset(flags), outputs)


def _parse_input(text: str) -> Input:
    size, *marks = text.split(":")
    if not re.fullmatch(r"empty|[1-9]\d*(x[1-9]\d*){0,3}", size):
        raise ValueError(f'"{size}" is no shape: write W, WxH, WxHxC or WxHxDxC')
    shape = () if size == "empty" else tuple(int(length) for length in reversed(size.split("x")))
    fields: Values = {}
    for mark in marks:
        if mark in _TYPES:
            fields["type"] = mark
        elif limits := _RANGE.fullmatch(mark):
            fields |= {"low": float(limits[1]), "high": float(limits[2])}
        elif count := re.fullmatch(r"(pack|batch)([1-9]\d*)", mark):
            fields[count[1]] = int(count[2])
        else:
            raise ValueError(f'unknown mark ":{mark}" on the input {size}')
    if shape and shape[0] % fields.get("pack", 1):
        raise ValueError(f"the input {size} does not pack by {fields['pack']}")
    return Input(shape, **fields)
