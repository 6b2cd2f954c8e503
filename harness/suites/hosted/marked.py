"""Reads the channel of one process, which is a file. It may hold the marks of `guest/runner/pytest_marks.py`."""

from dataclasses import dataclass, replace
from pathlib import Path

from harness.guest.protocol.stacks import Snapshot
from harness.guest.protocol.tests import Ended, Started
from harness.guest.protocol.witness import Submitted, Use
from harness.guest.runner.channel import Channel
from harness.guest.runner.dialects import Dialect
from harness.guest.runner.excerpt import excerpt
from harness.guest.runner.stacks import Stacks
from harness.guest.runner.tracker import EVENTS, Tracker


@dataclass(frozen=True)
class Aside:
    """The work that follows is this shared fixture's, and no proof for the running test. Empty: it is the test's."""

    fixture: str


@dataclass(frozen=True)
class Declared:
    """What the running test's markers say."""

    cpu: bool
    fixtures: tuple[str, ...]  # whose work is proof for it


@dataclass(frozen=True)
class Took:
    """Of the test that has just ended."""

    seconds: float


class Listener:
    """`cpu` gathers the names of the tests that are meant to stay on the CPU."""

    def __init__(self, env: dict[str, str], cpu: set[str], dialect: Dialect | None = None) -> None:
        self.tracker = Tracker(dialect or Dialect())
        self.stacks = Stacks(env, self.tracker)
        self._cpu, self._read, self._aside = cpu, 0, ""
        self._of_fixtures: dict[str, dict[Use | Submitted, None]] = {}
        self._channel = Channel((*EVENTS, Snapshot, Aside, Declared, Took), self.hear, lambda line: None)

    def catch_up(self, path: Path) -> None:
        with path.open("rb") as file:
            file.seek(self._read)
            while piece := file.read(1 << 20):
                self._read += len(piece)
                self._channel(piece)

    def hear(self, event: object) -> None:
        tracker = self.tracker
        match event:
            case Snapshot():
                self.stacks.crashed(event)
            case Aside(fixture):
                self._aside = fixture
            case Use() | Submitted() if self._aside:
                self._of_fixtures.setdefault(self._aside, {})[event] = None
            case Declared(cpu, fixtures):
                self._cpu.update([tracker.open] if cpu and tracker.open else [])
                for work in (work for name in fixtures for work in self._of_fixtures.get(name, ())):
                    tracker.hear(work)
            case Took(seconds) if tracker.results:
                tracker.results[-1] = replace(tracker.results[-1], seconds=seconds)
            case Ended():
                tracker.hear(replace(event, message=excerpt(event.message.strip())))
            case Started():
                self._aside = ""
                tracker.hear(event)
            case _:
                tracker.hear(event)
