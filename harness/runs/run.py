"""A run as reports see it: its record, and the files that the record names."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import msgspec

from harness.errors import InputError
from harness.runs.catalog import RECORD, list_runs, read_run
from harness.store.files import inside
from harness.store.records import Manifest, PortRecord, RunRecord, TestRecord

# "unknown": the host failed or the run was interrupted, which says nothing of the port.
Verdict = Literal["pass", "fail", "unknown"]


@dataclass(frozen=True)
class Run:
    folder: Path
    record: RunRecord

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, read_run(folder))

    @property
    def id(self) -> str:
        return self.record.id or self.folder.name

    @property
    def complete(self) -> bool:
        """Whether it ran to its end on a working host."""
        return self.record.exit_code in (0, 1)

    @property
    def selection(self) -> tuple[object, ...]:
        """Runs with equal selections were asked for the same tests."""
        record = self.record
        return record.full, sorted(record.keywords), sorted(record.drivers), record.shard

    def port(self, origin: str) -> PortRecord | None:
        return next((port for port in self.record.ports if port.origin == origin), None)

    def file(self, relative: str | None) -> Path | None:
        """A file that the record names, if it is there. Runs come from other machines, so it must lie in the folder."""
        path = inside(self.folder, relative) if relative and "\0" not in relative else None
        return path if path and path.is_file() else None

    def manifest(self, port: PortRecord) -> Manifest | None:
        """The port's SPIR-V modules, or None if their list was not kept or is damaged."""
        if not port.spirv.modules:
            return Manifest()
        if (path := self.file(port.spirv.manifest)) is None:
            return None
        try:
            return msgspec.json.decode(path.read_bytes(), type=Manifest)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None


def verdict(port: PortRecord) -> Verdict:
    if port.status == "interrupted" or (port.failure and port.failure.host_fault):
        return "unknown"
    return "pass" if port.green else "fail"


def verdicts(record: RunRecord) -> dict[str, Verdict]:
    """Each port's verdict. A skipped port takes that of the port which held it up."""
    found = {port.origin: verdict(port) for port in record.ports}
    for port in record.ports:
        if port.status == "skipped" and port.failure is None:
            cause = blocker(port, record)
            if cause is not port or record.outcome == "interrupted":
                found[port.origin] = verdict(cause) if cause is not port else "unknown"
    return found


def blocker(port: PortRecord, record: RunRecord) -> PortRecord:
    """The port whose failure kept this one from being built; the port itself if there is none."""
    seen = {port.origin}
    while port.status == "skipped":
        words = {word.strip(",.:;()") for word in port.reason.split()} - seen
        needed = next((other for other in record.ports if other.origin in words and not other.green), None)
        if needed is None:
            break
        port = needed
        seen.add(port.origin)
    return port


def label(test: TestRecord) -> str:
    """A test as the log names it."""
    return f"{test.suite}/{test.name}" + (f" [{test.driver}]" if test.driver else "")


def kept_runs(logs: Path, before: str | None = None) -> Iterator[Run]:
    """The runs in a folder, newest first. One that cannot be read must not stop reports on the others."""
    for folder in reversed(list_runs(logs)):
        if before is None or folder.name < before:
            try:
                yield Run.read(folder)
            except InputError:
                continue


def run_before(run: Run, logs: Path) -> Run | None:
    """The latest complete run of any of the same ports: one that was asked for the same tests, if there is one."""
    origins = {port.origin for port in run.record.ports}
    fallback = None
    for other in kept_runs(logs, before=run.id):
        if other.complete and any(port.origin in origins for port in other.record.ports):
            if other.selection == run.selection:
                return other
            fallback = fallback or other
    return fallback


def runs_below(folder: Path) -> list[Path]:
    """The folder if it is a run, else the runs nearest to its top, as a CI system unpacks them."""
    for depth in range(4):
        if found := {path.parent.resolve() for path in folder.glob("*/" * depth + RECORD)}:
            return sorted(found)
    return []
