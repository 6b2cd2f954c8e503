"""The report's marked sources: what passing tests executed of each line."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.runs.run import Run
from harness.store.files import digest
from harness.store.records import LineCoverage, PortRecord
from harness.suites.line_coverage import SOURCES, ways_by_line
from harness.text import decode


class Row(NamedTuple):
    number: int
    state: str  # hit, partly or missed; empty for a line with no code
    note: str
    text: str


def page_name(port: PortRecord, source: LineCoverage) -> str:
    name = re.sub(r"[^\w.+-]", "_", posixpath.basename(source.file), flags=re.ASCII)[:100]
    return f"lines/{name}-{digest([port.name, source.file])[:8]}.html"


def kept_text(run: Run, source: LineCoverage) -> list[str] | None:
    path = run.file(f"{SOURCES}/{source.path}")
    return re.split(r"\r\n?|\n", decode(path.read_bytes(), "replace").rstrip("\r\n")) if path else None


def rows(source: LineCoverage, text: list[str] | None) -> Iterator[Row]:
    """A line that the text lacks, as after a #line directive, still gets its row."""
    lines, ways = dict(enumerate(text or (), 1)), ways_by_line(source)
    states = dict.fromkeys(source.missed, "missed") | dict.fromkeys(source.hit, "hit")
    for number in sorted(lines.keys() | states.keys()):
        state, taken = states.get(number, ""), ways.get(number, [])
        note = f"{sum(taken)} of {len(taken)} branches" if taken and state == "hit" else _NOTES[state]
        yield Row(number, "partly" if state == "hit" and not all(taken) else state, note, lines.get(number, ""))


_NOTES = {"hit": "ran", "missed": "missed", "": ""}
