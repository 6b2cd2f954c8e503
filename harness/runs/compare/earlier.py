"""What the history adds to a comparison of two runs. It is read only when something asks."""

import functools
from dataclasses import dataclass

from msgspec.structs import replace

from harness.runs.history.entering import entered, ledger_name
from harness.runs.history.gathering import ledger_up_to, past_of
from harness.runs.history.ledger import RED, Ledger, PortLedger
from harness.runs.history.tests import Past
from harness.runs.run import Run
from harness.store.records import FLAKY_STATUSES, PortRecord, TestRecord

_BROKEN_AFTER = 3  # red runs in a row, after which even a flaky test that passes has been mended


@dataclass(frozen=True)
class Earlier:
    old: Run
    new: Run
    with_history: bool = True

    @functools.cached_property
    def _past(self) -> Past:
        return past_of(self.new, self.old) if self.with_history else Past()

    @functools.cached_property
    def _up_to_old(self) -> Ledger:
        return ledger_up_to(self.old) if self.with_history else entered(Ledger(), self.old)

    def times(self, port: PortRecord) -> PortLedger:
        """Of the old run and those before it. Where the new run is the earlier one, it is no measure of itself."""
        own = self._up_to_old.ports.get(ledger_name(port), PortLedger())
        if self.old.id == self.new.id:
            return own
        suites = (replace(each, entries=tuple(e for e in each.entries if e.run != self.new.id)) for each in own.suites)
        return PortLedger(suites=tuple(suites), builds=tuple(each for each in own.builds if each.run != self.new.id))

    def flaked(self, port: PortRecord, test: TestRecord) -> bool:
        """Whether a test of the new run has flaked in another."""
        return self._past.flaked_before(port, test)

    def may_be_luck(self, port: PortRecord, was: TestRecord, now: TestRecord) -> bool:
        """Whether a green result of the new run shows no mending, since the test gives one now and then anyway."""
        if was.green:
            return was.status == "ExpectedFail" and now.status in FLAKY_STATUSES
        if was.status in FLAKY_STATUSES or now.status in FLAKY_STATUSES:
            return True
        found = self._past.of(port, now)
        before = found.results[:-1] if found and found.flakes else None
        return before is not None and len(before) - len(before.rstrip("".join(RED))) < _BROKEN_AFTER

    def failed_before(self, port: PortRecord, test: TestRecord) -> bool:
        """Whether a red test of the new run has been failing since before the old one."""
        found = self._past.of(port, test)
        return bool(found and found.failing_since and found.failing_since < min(self.old.id, self.new.id))

    def words(self, port: PortRecord, test: TestRecord) -> str:
        found = self._past.of(port, test)
        return "; ".join(found.standing(self.new.id)) if found and found.runs > 1 else ""
