"""A port's log as lines and phases, for a reader that folds them."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.logs.explain import explain
from harness.runs.wording import visible

MOST_BYTES = 32 << 20
_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")


class Part(NamedTuple):
    name: str
    status: str
    first: int  # lines count from 1
    last: int


def read_parts(path: Path) -> tuple[list[str], list[Part]]:
    with path.open("rb") as file:
        data = file.read(MOST_BYTES)
    text = _COLOURS.sub("", data.decode(errors="replace")).replace("\r\n", "\n").removesuffix("\n")
    lines = visible(text).split("\n")
    if len(data) == MOST_BYTES:
        lines.append(f"[Only the first {MOST_BYTES >> 20} MiB of {path.name} are shown.]")
    starts = [(1, "header", "")]
    with suppress(InputError):
        for phase in (phase for phase in explain(path).phases if phase.line <= len(lines)):
            ruled = phase.line > 1 and lines[phase.line - 2].startswith("-----")
            starts.append((phase.line - ruled, phase.name, phase.status))
    ends = [first - 1 for first, _, _ in starts[1:]] + [len(lines)]
    parts = [Part(name, status, first, last) for (first, name, status), last in zip(starts, ends, strict=True)]
    return lines, [part for part in parts if part.first <= part.last]
