"""A run as reports see it: its record, and the files that the record names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import msgspec
from msgspec.structs import replace

from harness.errors import InputError
from harness.store.files import inside
from harness.store.records import RUN_FORMAT, Manifest, PortRecord, RunRecord, TestRecord

# "unknown": the host failed or the run was interrupted, which says nothing of the port.
Verdict = Literal["pass", "fail", "unknown"]

RECORD = "run.json"
PROFILE = "profile.json"  # what --profile named, as it was read


class _Versioned(msgspec.Struct):
    format: int


def _format_of(data: bytes) -> int:
    """The harness writes it first, which spares a pass over a large record."""
    first = re.match(rb'\s*\{\s*"format":\s*(\d{1,9}),', data)
    return int(first[1]) if first else msgspec.json.decode(data, type=_Versioned).format


def _whole(data: bytes) -> RunRecord:
    return msgspec.json.decode(data, type=RunRecord)


def read_record(path: Path, decode: Callable[[bytes], RunRecord] = _whole) -> RunRecord:
    """`decode` may leave out what its caller does not need."""
    try:
        data = path.read_bytes()
        if (version := _format_of(data)) > RUN_FORMAT:
            raise InputError(f"{path}: format {version} is newer than this harness reads", "update the harness")
        record = decode(data)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror}", "give a run's folder; `harness runs` lists them"
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path}: not a run record: {error}", "the file is damaged, so copy the run again or use another"
        ) from None
    return replace(record, ports=tuple(map(_with_blocker, record.ports)))


def _with_blocker(port: PortRecord) -> PortRecord:
    """A record that lacks `blocked_by` names that port in the reason alone."""
    named = port.status == "skipped" and not port.blocked_by and re.match(r"it needs (\S+),", port.reason)
    return replace(port, blocked_by=named[1]) if named else port


@dataclass(frozen=True)
class Run:
    folder: Path
    record: RunRecord

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, read_record(folder / RECORD))

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def complete(self) -> bool:
        """Whether it ran to its end on a working host."""
        return self.record.exit_code in (0, 1, 2) and self.record.failure is None

    @property
    def is_yardstick(self) -> bool:
        """Whether a later run may be measured by it, where the user has not named it."""
        return self.complete and not self.record.partial

    @property
    def asked(self) -> tuple[object, ...]:
        """Runs in which this is equal were asked for the same tests, --affected aside."""
        record = self.record
        return record.full, sorted(record.keywords), sorted(record.drivers), record.shard

    @property
    def selection(self) -> tuple[object, ...]:
        """As `asked`, but a run that left tests out is like no other."""
        return (*self.asked, self.id) if self.record.partial else self.asked

    def port(self, name: str) -> PortRecord | None:
        return next((port for port in self.record.ports if port.name == name), None)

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
    """Each port's verdict, by its name. A skipped port takes that of the port which held it up."""
    found = {port.name: verdict(port) for port in record.ports}
    for port in record.ports:
        if port.status == "skipped" and port.failure is None:
            cause = blocker(port, record)
            if cause is not port or record.outcome == "interrupted":
                found[port.name] = verdict(cause) if cause is not port else "unknown"
    return found


def blocker(port: PortRecord, record: RunRecord) -> PortRecord:
    """The port whose failure kept this one from being built; the port itself if there is none."""
    ports, seen = {other.name: other for other in record.ports}, {port.name}
    while port.blocked_by in ports and port.blocked_by not in seen:
        seen.add(port.blocked_by)
        port = ports[port.blocked_by]
    return port


def label(test: TestRecord) -> str:
    """A test as the log names it."""
    return f"{test.suite}/{test.name}" + (f" [{test.driver}]" if test.driver else "")
