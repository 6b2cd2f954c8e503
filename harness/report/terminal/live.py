"""Progress while a run goes on: a live display on a terminal, plain lines elsewhere. Both go to standard error."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from harness.report.terminal.streams import tell_progress
from harness.report.terminal.summary import status_line
from harness.runs.wording import visible
from harness.store.records import GREEN_STATUSES, PortRecord

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_HEARTBEAT = 30  # seconds between lines about one phase; CI systems stop a job that is silent for long


class _FirstResults:
    """Each port's first result, and its first failure: what someone who has just made an edit is waiting for."""

    def __init__(self) -> None:
        self._told: set[tuple[str, bool]] = set()
        self._guard = threading.Lock()

    def line(self, origin: str, suite: str, name: str, status: str) -> str | None:
        with self._guard:
            if (origin, failed := status not in GREEN_STATUSES) in self._told:
                return None
            self._told |= {(origin, False), (origin, failed)}
        kind = "failure" if failed else "result"
        return f"{origin}: first {kind}: {status} for the test {name} of {suite}; the final verdict may differ"


class Plain:
    def __init__(self) -> None:
        self._first = _FirstResults()
        self._guard = threading.Lock()
        self._phases: dict[str, tuple[str, float]] = {}

    def say(self, text: str) -> None:
        with self._guard:
            tell_progress(visible(text))

    def phase(self, origin: str, name: str) -> None:
        self._phases[origin] = name, time.monotonic()
        self.say(f"{origin}: {name}")

    def progress(self, origin: str, text: str, share: float | None = None) -> None:
        name, told = self._phases.get(origin, ("", 0))
        if time.monotonic() - told > _HEARTBEAT:
            self._phases[origin] = name, time.monotonic()
            self.say(f"{origin}: {name}: {text}")

    def test_ended(self, origin: str, suite: str, name: str, status: str) -> None:
        if line := self._first.line(origin, suite, name, status):
            self.say(line)

    def finished(self, record: PortRecord) -> None:
        pass


class Live:
    def __init__(self) -> None:
        self._guard, self._first = threading.RLock(), _FirstResults()
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    def _display(self) -> "Progress":
        if self._bars is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

            self._bars = Progress(
                TextColumn("{task.fields[origin]}", style="bold", markup=False),
                TextColumn("{task.description}", style="cyan", markup=False),
                BarColumn(20),
                TimeElapsedColumn(),
                TextColumn("{task.fields[text]}", markup=False),
                console=Console(stderr=True),
                transient=True,
                refresh_per_second=4,
                redirect_stdout=False,
            )
            self._bars.start()
        return self._bars

    def phase(self, origin: str, name: str) -> None:
        with self._guard:
            bars = self._display()
            if origin in self._tasks:
                bars.remove_task(self._tasks[origin])
            self._tasks[origin] = bars.add_task(name, total=None, origin=origin, text="")

    def progress(self, origin: str, text: str, share: float | None = None) -> None:
        with self._guard:
            if origin in self._tasks:
                total = None if share is None else 1.0001  # a task that is complete stops its clock
                self._display().update(self._tasks[origin], total=total, completed=share, text=visible(text))

    def test_ended(self, origin: str, suite: str, name: str, status: str) -> None:
        with self._guard:
            if line := self._first.line(origin, suite, name, status):
                self._display().console.print(visible(line), markup=False, highlight=False)

    def finished(self, record: PortRecord) -> None:
        with self._guard:
            if record.name in self._tasks:
                self._display().remove_task(self._tasks.pop(record.name))
                if self._tasks:
                    self._display().console.print(visible(status_line(record)), markup=False, highlight=False)

    def close(self) -> None:
        if self._bars:
            self._bars.stop()


@contextmanager
def open_display() -> Iterator[Plain | Live]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield Plain()
        return
    display = Live()
    try:
        yield display
    finally:
        display.close()


class Heartbeat:
    """For many runs in a row: it speaks only of one that takes long, and then rarely."""

    def __init__(self) -> None:
        self._phases: dict[str, str] = {}
        self._told = time.monotonic()

    def phase(self, origin: str, name: str) -> None:
        self._phases[origin] = name

    def progress(self, origin: str, text: str, share: float | None = None) -> None:
        if time.monotonic() - self._told > _HEARTBEAT:
            self._told = time.monotonic()
            tell_progress(visible(f"{origin}: {self._phases.get(origin, 'setup')}: {text}"))

    def finished(self, record: PortRecord) -> None:
        self._told = time.monotonic()
