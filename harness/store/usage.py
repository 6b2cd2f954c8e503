"""A running account of the cache's size, so that a run can tell without a survey whether it is over its limit.

It is a file to which every run appends lines. Nothing is ever subtracted, so it errs only upward, until the next
survey starts it anew.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from harness.store.files import write_atomic

FILE = "usage"
_MOST_LINES = 5000  # a survey then shortens the file, and finds what an older release has added

_Line = tuple[Literal["surveyed", "added", "mutable", "shrunk"], int, str]


class Account(NamedTuple):
    entries: int  # bytes
    mutable: dict[str, int]  # bytes, by `kind/name`
    shrunk_for: int | None  # the limit for which all that could go was removed, if nothing has grown since

    @property
    def size(self) -> int:
        return self.entries + sum(self.mutable.values())


class Usage:
    def __init__(self, top: Path) -> None:
        self._path = top / FILE

    def read(self) -> Account | None:
        """None if a survey is due."""
        try:
            lines = msgspec.json.Decoder(_Line).decode_lines(self._path.read_bytes())
        except (OSError, ValueError):
            return None
        surveys = [size for what, size, _ in lines if what == "surveyed"]
        grown = [size for what, size, _ in lines if what == "added"]
        mutable = {name: size for what, size, name in lines if what == "mutable"}
        if not surveys or len(lines) - len(mutable) > _MOST_LINES:
            return None
        return Account(surveys[-1] + sum(grown), mutable, lines[-1][1] if lines[-1][0] == "shrunk" else None)

    def begin_survey(self) -> None:
        """What other runs add during the survey may count twice, and is never missed."""
        write_atomic(self._path, b"", follow_link=False)

    def end_survey(self, entries: int, mutable: Mapping[str, int]) -> None:
        self._append(*(("mutable", size, name) for name, size in mutable.items()), ("surveyed", entries, ""))

    def added(self, size: int) -> None:
        self._append(("added", size, ""))

    def measured(self, name: str, size: int) -> None:
        self._append(("mutable", size, name))

    def shrunk(self, limit: int) -> None:
        self._append(("shrunk", limit, ""))

    def _append(self, *lines: _Line) -> None:
        with suppress(OSError, UnicodeError):  # there has been no survey yet, and the next run makes one
            file = os.open(self._path, os.O_WRONLY | os.O_APPEND)
            try:
                os.write(file, msgspec.json.Encoder().encode_lines(lines))
            finally:
                os.close(file)
