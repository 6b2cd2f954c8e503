"""`harness flakes`: one suite's chosen tests on one driver, again and again, each time with a single try."""

import dataclasses
import functools
import re
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from harness.guest.protocol.tests import Batch, Listed, Result
from harness.interrupt import pause
from harness.store.files import remove_tree, write_json
from harness.store.flake_record import Kind, Rate, Rates, Stop, interval, rates_file
from harness.store.records import TestRecord, TestStatus, configured
from harness.suites.baselines.excuses import with_findings
from harness.suites.baselines.read import Baseline
from harness.suites.lines import account, label
from harness.suites.running.attempts import Attempted, SuiteAttempts
from harness.suites.running.execute import Executor
from harness.suites.session import Repeat, Session

_ROUND = 3.0  # seconds in one container, and so the most that an interrupt loses of short tests
# An interval that is narrow in points may still span 0.1% to 10%, so a rare failure needs one of these too.
_ENOUGH_FAILURES, _ENOUGH_RUNS = 10, 368  # with no failure, that many runs show a rate under 1%
_MOST_KINDS = 100
_VARYING = re.compile(r"\s*(0x[0-9a-f]+|-?\d[\d.e+-]*|/tmp/\S+)")


def is_known(failures: int, runs: int, within: float) -> bool:
    low, high = interval(failures, runs)
    return (high - low) * 100 <= 2 * within and (failures >= _ENOUGH_FAILURES or runs >= _ENOUGH_RUNS)


class Rounds:
    """Stands for an executor. A container runs the batches several times; each call gives the next results."""

    def __init__(self, executor: Executor) -> None:
        self.scratch, self.rerun = executor.scratch, executor.rerun
        self.times = 1  # that the next container is asked for
        self.waiting: deque[list[Result]] = deque()
        self._executor, self._cases = executor, functools.cache(executor.cases)

    def cases(self) -> Listed:
        return self._cases()

    def run(
        self, batches: Sequence[Batch], *, past_failures: bool = False, env: Mapping[str, str] | None = None
    ) -> list[Result]:
        if env is not None:  # a check's second run
            return self._executor.run(batches, env=env)
        if not self.waiting:
            for folder in self.scratch.glob("artifacts*"):  # the first failure's files are in the run by now
                remove_tree(folder)
            by_time = defaultdict(list)
            for result in self._executor.run(batches, times=self.times):
                number, batch = divmod(result.batch, len(batches))
                by_time[number].append(dataclasses.replace(result, batch=batch))
            self.waiting.extend(by_time[number] for number in range(max(by_time, default=0) + 1))
        return self.waiting.popleft()


class _Tally:
    """One test's tries. All later ones of a kind share the record of the first, so that memory stays flat."""

    def __init__(self) -> None:
        self.tries: list[TestRecord] = []
        self.failures = self._ran = self.absent = 0  # the last counts the times in which no result had its name
        self.first_failure: TestRecord | None = None
        self._firsts: dict[object, TestRecord] = {}
        self._kinds: dict[tuple[TestStatus, str], Kind] = {}

    @property
    def runs(self) -> int:
        """A fault of a process has a result only where it happens. A test that was not reached has shown nothing."""
        return self._ran + (self.absent if 0 < self._ran == self.failures else 0)

    def add(self, test: TestRecord, baseline: Baseline) -> None:
        own = with_findings(test, (test,), baseline.excuses)
        gist = ""
        self._ran += own.status != "Skip"
        if own.status != "Skip" and not own.passed:
            self.failures += 1
            self.first_failure = self.first_failure or own
            lines = [line.strip() for line in own.message.split("\n") if line.strip()]
            # An exit status alone tells no two failures apart; the test's last words do.
            said = ": ".join(lines[:1] + lines[1:][-1:] * bool(lines and lines[0].startswith("exit status")))[:200]
            gist = _VARYING.sub("#", said)
            if (own.status, gist) not in self._kinds and len(self._kinds) >= _MOST_KINDS:
                said = gist = "other messages"
            kind = self._kinds.get((own.status, gist)) or Kind(status=own.status, message=said, count=0)
            self._kinds[own.status, gist] = replace(kind, count=kind.count + 1)
        self.tries.append(self._firsts.setdefault((own.status, gist), test))

    def rate(self, port: str, stopped: Stop) -> Rate:
        test, first, (low, high) = self.tries[0], self.first_failure, interval(self.failures, self.runs)
        return Rate(
            port=port,
            suite=test.suite,
            name=test.name,
            driver=test.driver,
            runs=self.runs,
            failures=self.failures,
            low=low,
            high=high,
            stopped=stopped,
            kinds=tuple(sorted(self._kinds.values(), key=lambda kind: -kind.count)),
            first_failure=account(first, set()) if first else "",
            artifacts=first.artifacts if first else (),
        )


class SuiteRepeats:
    """`attempts` makes what judges one time, from what runs it."""

    def __init__(
        self,
        session: Session,
        repeat: Repeat,
        executor: Executor,
        baseline: Baseline,
        attempts: Callable[[Rounds], SuiteAttempts],
    ) -> None:
        self._session, self._repeat, self._baseline, self._attempts = session, repeat, baseline, attempts
        self._rounds = Rounds(executor)
        self._port = configured(session.port.origin, session.port.configuration)
        self._file = session.run_folder / rates_file(self._port)
        self._others = msgspec.json.decode(self._file.read_bytes(), type=Rates).rates if self._file.exists() else ()
        self._tallies: dict[str, _Tally] = defaultdict(_Tally)

    def run(self) -> Attempted:
        started, done, limit = time.monotonic(), 0, None
        while limit is None:
            once = self._attempts(self._rounds).once(lambda name: not self._failures(name))
            for name, tries in once.tries.items():
                for test in tries:
                    self._tallies[name].add(test, self._baseline)
            done += 1
            for tally in self._tallies.values():
                tally.absent = done - len(tally.tries)
            if self._rounds.waiting:
                continue
            spent = time.monotonic() - started
            limit = self._limit(done, spent)
            self._save(limit or "unfinished")
            seconds = min(_ROUND, self._repeat.seconds - spent)
            # A round is at most half as long as all before it, so that little is run beyond what is needed.
            self._rounds.times = max(1, min(int(seconds * done / spent), max(4, done // 2), self._repeat.runs - done))
            pause(0)
        repeated = {name: tuple(tally.tries) for name, tally in self._tallies.items()}
        return Attempted(once.tries | repeated, once.listed)

    def _failures(self, name: str) -> int:
        return self._tallies[name].failures if name in self._tallies else 0

    def _stop_of(self, tally: _Tally) -> Stop | None:
        if not tally.runs:
            return "skipped"
        return "known" if is_known(tally.failures, tally.runs, self._repeat.within) else None

    def _limit(self, done: int, spent: float) -> Stop | None:
        if all(map(self._stop_of, self._tallies.values())):
            return "known"
        return "runs" if done >= self._repeat.runs else "time" if spent >= self._repeat.seconds else None

    def _save(self, limit: Stop) -> None:
        """After each round, so that no interrupt loses the counts."""
        rates = [tally.rate(self._port, self._stop_of(tally) or limit) for tally in self._tallies.values()]
        write_json(self._file, Rates(rates=(*self._others, *rates)))
        if worst := max(rates, key=lambda rate: rate.failures, default=None):
            name = label(f"{worst.suite}/{worst.name}", worst.driver)
            self._session.progress(f"{name}: failed in {worst.failures:,} of {worst.runs:,} runs")
