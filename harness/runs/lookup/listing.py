"""`harness runs`: the kept runs that were asked for, newest first."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.runs.catalog import in_use
from harness.runs.lookup.dates import FORMS, span_of
from harness.runs.lookup.headings import Heading, RunVerdict
from harness.runs.lookup.shelf import Entry, Shelf
from harness.store.records import Record
from harness.text import suggest


class KeptRun(Record, frozen=True, kw_only=True):
    name: str  # what to type for it, until the next run starts
    id: str
    folder: Path
    started: str | None  # ISO 8601, UTC
    verdict: RunVerdict
    command: str | None = None
    commit: str | None = None
    seconds: float | None = None
    ports: tuple[str, ...] = ()
    red: tuple[str, ...] = ()
    problem: str | None = None  # why the run could not go on, or why its record cannot be read
    unaffected: int = 0  # the tests that --affected left out


class Wanted(NamedTuple):
    """What a run's record must say. An origin stands for all of its configurations."""

    ports: Sequence[str]
    commands: Sequence[str]
    failed: bool

    def takes(self, heading: Heading) -> bool:
        if self.commands and heading.command not in self.commands:
            return False
        if self.ports:
            return not _spellings(heading.red if self.failed else heading.ports).isdisjoint(self.ports)
        return not self.failed or heading.verdict in ("fail", "host-fault")


def _spellings(names: Sequence[str]) -> set[str]:
    return {*names, *(name.partition("@")[0] for name in names)}


def list_kept(
    logs: Path, wanted: Wanted, since: str | None, limit: int | None, notify: Callable[[str], None]
) -> list[KeptRun]:
    span = None if since is None else span_of(since)
    if since is not None and span is None:
        raise InputError(f"{since}: is not a date", FORMS)
    with Shelf(logs) as shelf:
        entries = [each for each in shelf.entries if not span or ((at := each.started) and at >= span.start)]
        found = list(islice(_matching(shelf, entries, wanted, notify), limit))
        _check_known(shelf, wanted, found)
    return found


def _matching(
    shelf: Shelf, entries: Sequence[Entry], wanted: Wanted, notify: Callable[[str], None]
) -> Iterator[KeptRun]:
    for entry in entries:
        try:
            heading = shelf.headings.of(entry.folder)
        except InputError as error:
            if any(wanted):
                notify(f"The run {entry.folder.name} is ignored: {error.message}")
            else:
                yield _row(shelf, entry, None, error.message)
        else:
            if wanted.takes(heading):
                yield _row(shelf, entry, heading, heading.problem)


def _row(shelf: Shelf, entry: Entry, heading: Heading | None, problem: str | None) -> KeptRun:
    verdict = heading.verdict if heading else "damaged"
    ended = heading and (heading.seconds or verdict != "interrupted")
    return KeptRun(
        name=shelf.name(entry),
        id=entry.id,
        folder=entry.folder,
        started=f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if (at := entry.started) else None,
        verdict="running" if heading and not ended and in_use(entry.folder) else verdict,
        command=heading.command if heading else None,
        commit=heading.commit if heading else None,
        seconds=heading.seconds if heading and ended else None,
        ports=heading.ports if heading else (),
        red=heading.red if heading else (),
        problem=problem,
        unaffected=heading.unaffected if heading else 0,
    )


def _check_known(shelf: Shelf, wanted: Wanted, found: Sequence[KeptRun]) -> None:
    """A misspelt port must not pass for one that never failed."""
    unseen = set(wanted.ports).difference(*(_spellings(run.ports) for run in found))
    known: set[str] = set()
    for entry in shelf.entries:
        if unseen <= known:
            return
        known |= _spellings(heading.ports) if (heading := shelf.heading(entry.folder)) else set()
    if known and (unknown := sorted(unseen - known)):
        raise InputError(f"no run in {shelf.logs} has the port {unknown[0]}", suggest(unknown[0], known))
