"""The few facts of a run that a list needs. A record can have tens of megabytes, so they are kept in an index."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from harness import __version__
from harness.runs.run import RECORD, read_record, verdicts
from harness.store.files import write_atomic
from harness.store.records import Failure, NightFault, Outcome, PortStatus, Record, RunRecord

INDEX = ".runs.json"
RunVerdict = Literal["pass", "fail", "host-fault", "interrupted", "running", "damaged"]
_BY_EXIT_CODE: dict[int, RunVerdict] = {0: "pass", 3: "host-fault", 130: "interrupted"}


class Heading(Record, frozen=True, kw_only=True):
    id: str
    command: str
    verdict: RunVerdict
    seconds: float
    commit: str | None
    checkouts: tuple[str, ...]  # the commits of its ports' own checkouts
    ports: tuple[str, ...]
    red: tuple[str, ...]
    problem: str | None  # why the run could not go on
    unaffected: int  # the tests that --affected left out


class _Checkout(Record, frozen=True):
    commit: str | None = None


class _Suite(Record, frozen=True):
    name: str
    runner: str
    driver: str | None
    unaffected: int = 0


class _Port(Record, frozen=True, kw_only=True):
    origin: str
    status: PortStatus
    reason: str
    configuration: str = ""
    blocked_by: str | None = None
    failure: Failure | None = None
    checkout: _Checkout | None = None
    suites: tuple[_Suite, ...] = ()


class _Run(Record, frozen=True, kw_only=True):
    """A record without its tests, which the decoder then only skips."""

    format: int
    outcome: Outcome
    ports: tuple[_Port, ...] = ()
    id: str = ""
    command: str = "build"
    seconds: float = 0.0
    commit: str | None = None
    failure: Failure | None = None
    night_fault: NightFault | None = None


def _without_tests(data: bytes) -> RunRecord:
    facts = msgspec.to_builtins(msgspec.json.decode(data, type=_Run))
    facts["ports"] = [{"version": "", "log": "", **port} for port in facts["ports"]]
    return msgspec.convert(facts, RunRecord)


def _heading(folder: Path) -> Heading:
    record = read_record(folder / RECORD, _without_tests)
    return Heading(
        id=record.id,
        command=record.command,
        verdict="fail" if record.night_fault else _BY_EXIT_CODE.get(record.exit_code, "fail"),
        seconds=record.seconds,
        commit=record.commit,
        checkouts=tuple(port.checkout.commit for port in record.ports if port.checkout and port.checkout.commit),
        ports=tuple(port.name for port in record.ports),
        red=tuple(name for name, verdict in verdicts(record).items() if verdict == "fail"),
        problem=record.failure.message if record.failure else None,
        unaffected=sum(port.unaffected for port in record.ports),
    )


class Headings:
    """The index only saves time. It may be missing, damaged, or in a folder that cannot be written."""

    def __init__(self, logs: Path) -> None:
        self._logs, self._grown = logs, False
        self._known: dict[str, tuple[str, Heading]] = {}
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            self._known = msgspec.json.decode((logs / INDEX).read_bytes(), type=dict[str, tuple[str, Heading]])

    def of(self, folder: Path) -> Heading:
        """Raises InputError if the record cannot be read."""
        stamp = ""
        with suppress(OSError):
            status = (folder / RECORD).stat()
            stamp = f"{__version__} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        if folder.name not in self._known or self._known[folder.name][0] != stamp:
            self._known[folder.name], self._grown = (stamp, _heading(folder)), True
        return self._known[folder.name][1]

    def save(self) -> None:
        with suppress(OSError):
            if self._grown:
                kept = {name: entry for name, entry in self._known.items() if (self._logs / name).is_dir()}
                write_atomic(self._logs / INDEX, msgspec.json.encode(kept), follow_link=False)
