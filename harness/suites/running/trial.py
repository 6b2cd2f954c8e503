"""Second runs of tests, for the checks that vary what a shader computes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from harness.guest.protocol.checks import CHECKS
from harness.guest.protocol.tests import FAILED, Batch, Result
from harness.store.records import DriverRecord

if TYPE_CHECKING:
    from harness.suites.pictures.judge import PictureJudge

_STILL_ON = ("limits", "sync")  # the profile and Khronos's validation stay, but were judged in the first run
_SEVERITY = ("Missing", "Skip", "Pass", "Warn", "ExpectedFail", "Fail", "Timeout", "Crash")


class Repeatable(Protocol):
    def run(self, batches: Sequence[Batch], *, env: Mapping[str, str]) -> list[Result]: ...


@dataclasses.dataclass
class SecondRuns:
    """A `Trial`. `batches` are those of the first run."""

    driver: DriverRecord
    executor: Repeatable
    batches: Sequence[Batch]
    pictures: "PictureJudge | None"
    first: Mapping[str, Result]  # by name

    def run(self, names: Sequence[str], env: Mapping[str, str]) -> dict[str, Result]:
        batches = self._batches_of(set(names))
        results = self.executor.run(batches, env={CHECKS: "", **env}) if batches else []
        found: dict[str, Result] = {}
        for result in (result for result in results if not result.of_process):
            first = self.first.get(result.name) if result.status not in FAILED else None
            if first and self.pictures and (change := self.pictures.change(first, result)):
                result = dataclasses.replace(result, status="Fail", reason=change)
            known = found.get(result.name, result)
            worse = max(known, result, key=lambda each: _SEVERITY.index(each.status))
            seen = known.seen | result.seen | result.seen_outside
            own = tuple(each for each in seen.found if each.check not in _STILL_ON)
            found[result.name] = dataclasses.replace(worse, seen=dataclasses.replace(seen, found=own))
        for fault in (result for result in results if result.of_process):
            theirs = [result for result in found.values() if result.batch == fault.batch]
            asked = [result for result in theirs if result.name in names]
            if asked and not any(result.status in FAILED for result in theirs):  # or nothing would show the fault
                reason = f"{fault.reason}, outside the test"
                found[asked[-1].name] = dataclasses.replace(asked[-1], status=fault.status, reason=reason)
        return {name: found.get(name) or Result(name=name, status="Missing", reason="no result") for name in names}

    def _batches_of(self, names: set[str]) -> list[Batch]:
        """Only these tests, but for those that cannot be parted from them."""
        listed = {name for batch in self.batches for name in batch.names}
        if not names <= listed:  # a process reported them, and no listing did
            return list(self.batches)
        return [
            batch if batch.linked else Batch(tuple(name for name in batch.names if name in names))
            for batch in self.batches
            if names.intersection(batch.names)
        ]
