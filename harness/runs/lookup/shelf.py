"""The runs of a folder of logs in the order of time. No record is read until something is asked of it."""

import functools
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

from harness.errors import InputError
from harness.runs.catalog import LATEST, RUN_ID, run_folders
from harness.runs.lookup.headings import Heading, Headings
from harness.runs.run import RECORD


class Entry(NamedTuple):
    id: str
    numbered: bool  # one that was saved under a name is not counted by `~N`
    folder: Path

    @property
    def started(self) -> datetime | None:
        with suppress(ValueError, OverflowError):
            if RUN_ID.fullmatch(self.id):
                return datetime.strptime(self.id, "%Y-%m-%d_%Hh%Mm%S.%fs").replace(tzinfo=UTC).astimezone()
        return None


class Shelf:
    def __init__(self, logs: Path) -> None:
        self.logs, self.headings = logs, Headings(logs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.headings.save()

    @functools.cached_property
    def numbered(self) -> list[Entry]:
        """Newest first."""
        return [Entry(folder.name, True, folder) for folder in run_folders(self.logs)]

    @functools.cached_property
    def entries(self) -> list[Entry]:
        """Newest first, with those that were saved under a name."""
        folders = (path.parent for path in self.logs.glob(f"[!0-9.]*/{RECORD}"))
        named = (each for each in folders if each.name != LATEST and each.name.isprintable() and not each.is_symlink())
        saved = [Entry(found.id if (found := self.heading(each)) else "", False, each) for each in named]
        return sorted([*self.numbered, *saved], reverse=True)

    def heading(self, folder: Path) -> Heading | None:
        with suppress(InputError):
            return self.headings.of(folder)
        return None

    def place(self, folder: Path) -> int:
        """How many numbered runs are newer. A copy has the place of its original."""
        if folder.name not in self._places and (heading := self.heading(folder)):
            return self._places.get(heading.id, sum(entry.id > heading.id for entry in self.numbered) - 1)
        return self._places.get(folder.name, -1)

    @functools.cached_property
    def _places(self) -> dict[str, int]:
        return {entry.id: number for number, entry in enumerate(self.numbered)}

    @functools.cached_property
    def latest(self) -> Path | None:
        """Where the link is gone, as after an upload that keeps no links, it is the newest run."""
        if (self.logs / LATEST / RECORD).is_file():
            return (self.logs / LATEST).resolve()
        return self.numbered[0].folder if self.numbered else None

    def name(self, entry: Entry) -> str:
        """The shortest thing to type."""
        back = self.place(entry.folder) - self.place(self.latest) if entry.numbered and self.latest else -1
        return entry.folder.name if back < 0 else f"{LATEST}~{back}" if back else LATEST

    def best(self, entries: Iterable[Entry]) -> Entry | None:
        """The first that ran to its end and left no test out, or else the first."""
        first = None
        for entry in entries:
            if (heading := self.heading(entry.folder)) and heading.verdict != "interrupted" and not heading.unaffected:
                return entry
            first = first or entry
        return first

    def describe(self, entry: Entry) -> str:
        started = entry.started
        return self.name(entry) + (f" ({started:%A %Y-%m-%d %H:%M})" if started else "")
