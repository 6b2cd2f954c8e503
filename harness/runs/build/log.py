"""A port's log, in dsynth's layout or poudriere's."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from harness.credentials import without_credentials
from harness.phases.plan import LogStyle
from harness.recipe.port import Port
from harness.store.records import Record, configured

_RULE = "-" * 79


class Section(Record, frozen=True, kw_only=True):
    """Where a finished phase's own text lies in a log, so that a later run can carry it forward in either layout."""

    name: str
    seconds: float
    start: int
    end: int


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest:02}"


def banner(phase: str) -> str:
    return f"{_RULE}\n-- Phase: {phase}\n{_RULE}"


class PortLog:
    def __init__(self, file: IO[bytes], port: Port, style: LogStyle) -> None:
        self.path = Path(file.name)
        self.sections: list[Section] = []
        self._file, self._port, self._poudriere = file, port, style == "poudriere"
        self._at_line_start, self._failed = True, False
        self._phase, self._start, self._seconds = "", 0, 0.0
        self.line(f"=>> Building {configured(port.origin, port.configuration)}")
        self.line(f"package name: {port.pkgname}" if self._poudriere else f"=>> Package: {port.pkgname}")

    def write(self, data: bytes) -> None:
        if data:
            self._file.write(data)
            self._at_line_start = data.endswith(b"\n")

    def line(self, text: str) -> None:
        feed = "" if self._at_line_start else "\n"
        self.write(f"{feed}{without_credentials(text)}\n".encode(errors="backslashreplace"))

    def begin(self, name: str) -> None:
        if self._poudriere:
            self.line(f"{'=' * 23}<phase: {name:<15}>{'=' * 28}")
        else:
            self.line(banner(name))
        self._phase, self._start = name, self._file.tell()

    def installed(self, seconds: float, owner: str) -> None:
        """They count in the total, but not in the time of the phase that is about to end."""
        self._seconds += seconds
        if seconds >= 1:
            self.line(f"=>> Installing took {clock(seconds)}, which counts as {owner}")

    def end(self, seconds: float, *, succeeded: bool) -> None:
        self._seconds += seconds
        self._failed |= not succeeded
        if succeeded:
            self.sections.append(Section(name=self._phase, seconds=seconds, start=self._start, end=self._file.tell()))
        if not self._poudriere:
            self.line(f"{'SUCCEEDED' if succeeded else 'FAILED'} {clock(seconds)}\n")
        elif succeeded:
            self.line("=" * 75)

    def replay(self, earlier: Path, sections: Iterable[Section]) -> None:
        with earlier.open("rb") as file:
            for section in sections:
                self.begin(section.name)
                file.seek(section.start)
                for at in range(section.start, section.end, 1 << 20):
                    self.write(file.read(min(1 << 20, section.end - at)))
                self.end(section.seconds, succeeded=True)

    def finish(self) -> None:
        if not self._poudriere:
            self.line(f"TOTAL TIME {clock(self._seconds)}")
            return
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        self.line(f"build of {self._port.origin} | {self._port.pkgname} ended at {now}")
        self.line(f"build time: {clock(self._seconds)}")
        if self._failed:
            self.line("!!! build failure encountered !!!")
