"""Keeps the snapshots of one process's crashes and hangs, and gives each to the test that it explains."""

import subprocess
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..protocol.stacks import FILES, FOLDER, PROGRAM, Snapshot
from ..protocol.tests import FAILED, Result
from .channel import Channel
from .ending import Report
from .tracker import Tracker

MOST_CRASHES = 3  # for each test, the last ones; a death test crashes on purpose


@dataclass(frozen=True)
class _Taken:
    name: str
    test: str | None  # the one that was running
    place: int  # of the next result
    hung: bool


class Stacks:
    def __init__(self, env: dict[str, str], tracker: Tracker) -> None:
        self._program, self._folder, self._tracker = env.get(PROGRAM), env.get(FOLDER, ""), tracker
        self._taken: list[_Taken] = []

    def crashed(self, snapshot: Snapshot) -> None:
        new = self._add(snapshot, hung=False)
        alike = [each for each in self._taken if replace(each, name=new.name) == new]
        for each in alike[:-MOST_CRASHES]:
            self._remove(each)

    def look(self, process: int) -> None:
        """Save the stacks of the process and of all below it. They run on."""
        if self._program:
            argv = [self._program, "hang", self._folder, str(process)]
            said = subprocess.run(argv, env={}, capture_output=True, stdin=subprocess.DEVNULL).stdout
            Channel([Snapshot], lambda event: self._add(event, hung=True), lambda line: None)(said)

    def given_to(self, report: Report, own_stack: str) -> Report:
        """`own_stack` is what the test's language said of a hang. Snapshots that explain no failure are removed."""

        def given(result: Result, place: int | None) -> Result:
            own = [
                each.name
                for each in self._taken
                if each.test == result.name or (not each.test and place in (None, each.place))
                if result.status == "Timeout" or (result.status in FAILED and not each.hung)
            ]
            return replace(result, snapshots=tuple(own), backtrace=own_stack if result.status == "Timeout" else "")

        results = [given(result, place) for place, result in enumerate(report.results)]
        unexplained = report.unexplained and given(report.unexplained, None)
        kept = {name for result in (*results, unexplained) if result for name in result.snapshots}
        for each in [each for each in self._taken if each.name not in kept]:
            self._remove(each)
        return replace(report, results=results, unexplained=unexplained)

    def _add(self, snapshot: object, *, hung: bool) -> _Taken:
        assert isinstance(snapshot, Snapshot)
        self._taken.append(_Taken(Path(snapshot.name).name, self._tracker.open, len(self._tracker.results), hung))
        return self._taken[-1]

    def _remove(self, taken: _Taken) -> None:
        self._taken.remove(taken)
        for ending in FILES:
            with suppress(OSError):
                Path(self._folder, taken.name + ending).unlink()
