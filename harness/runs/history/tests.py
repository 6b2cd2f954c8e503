"""One test's history, read from the ledger and put into words."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from harness.runs.history.entering import ledger_name
from harness.runs.history.ledger import EXPECTED_FAIL, FLAKE, NO_RESULT, RED, Ledger, SuiteEntry, SuiteLedger
from harness.runs.history.pace import FACTOR
from harness.runs.wording import count, exact_duration, rate_words
from harness.store.flake_record import interval
from harness.store.records import PortRecord, Record, TestRecord
from harness.suites.lines import label

# "gone": a later run that was asked for the same tests skipped it, or no longer had it.
State = Literal["failing", "flaky", "slower", "steady", "gone"]
_LATELY, _LEAST_LOSS = 3, 1.0  # the runs that give a test's present time, and the seconds that make it slower


class Trend(Record, frozen=True, kw_only=True):
    """Of the runs that are like its last one, and in which it passed at once."""

    seconds: tuple[float, ...]  # oldest first
    first: float  # the median of the first three
    now: float  # and of the last three
    slower: bool  # by much, and by more than the machine's load explains


class Measured(Record, frozen=True, kw_only=True):
    """By the last `harness flakes`."""

    run: str
    runs: int
    failures: int
    low: float
    high: float


class TestHistory(Record, frozen=True, kw_only=True):
    __test__ = False

    port: str
    suite: str
    name: str
    driver: str | None
    state: State
    runs: int  # that gave it a result of their own
    nights: int  # among those
    flakes: int  # runs in which its tries differed, or in which it failed and passed later with the same inputs
    failures: int  # runs in which it failed otherwise
    results: str  # a mark for each run, oldest first
    last_run: str
    failing_since: str | None = None
    last_good: str | None = None  # the last run in which it passed, or failed as its baseline expects
    time: Trend | None = None
    measured: Measured | None = None

    @property
    def label(self) -> str:
        return label(f"{self.suite}/{self.name}", self.driver)

    @property
    def flake_share(self) -> str:
        runs = count(self.runs, "night" if self.nights == self.runs else "run")
        return f"{self.flakes} of {runs} ({self.flakes / self.runs:.0%})"

    def standing(self, shown: str | None = None) -> list[str]:
        """Since when it has failed and how often it flaked, in clauses. `shown` is the run that the reader has open."""
        said = []
        if self.failing_since:
            said.append(
                "first failed in this run" if self.failing_since == shown else f"failing since {self.failing_since}"
            )
            good = (
                "last as expected in" if EXPECTED_FAIL in self.results.rstrip("".join(RED))[-1:] else "last passed in"
            )
            said.append(f"{good} {self.last_good}" if self.last_good else "no pass is known")
        said += [f"flaked in {self.flake_share}"] if self.flakes and not (self.measured and self.runs == 1) else []
        if found := self.measured:
            said.append(f"when repeated in {found.run}, it {rate_words(found.failures, found.runs)}")
        return said

    @property
    def time_words(self) -> str:
        if self.time is None:
            return ""
        now, first = exact_duration(self.time.now), exact_duration(self.time.first)
        return f"takes {now}" + (f", at first {first}" if len(self.time.seconds) > 1 else "")


class Past:
    """Answers questions about tests. It does no work for those that nobody asks about."""

    def __init__(self, ledger: Ledger | None = None) -> None:
        self.ledger = ledger or Ledger()
        self._suites = {(port, s.name, s.driver): s for port, own in self.ledger.ports.items() for s in own.suites}
        self._places: dict[tuple[str, str, str | None], dict[str, int]] = {}
        self._flaked_before = Counter(name for night in self.ledger.flaky_before for name in night)

    def of(self, port: PortRecord, test: TestRecord) -> TestHistory | None:
        key = ledger_name(port), test.suite, test.driver
        if key not in self._suites:
            return None
        if key not in self._places:
            self._places[key] = {name: place for place, name in enumerate(self._suites[key].tests)}
        place = self._places[key].get(test.name)
        return None if place is None else self.at(key[0], self._suites[key], place)

    def flaked_before(self, port: PortRecord, test: TestRecord) -> bool:
        """In a run other than the last."""
        found = self.of(port, test)
        return found is not None and found.flakes > found.results.endswith(FLAKE)

    def suites(self) -> Iterator[tuple[str, SuiteLedger]]:
        return ((port, suite) for (port, _, _), suite in self._suites.items())

    def flaky(self) -> list[TestHistory]:
        """The flakiest first."""
        found = []
        for port, suite in self.suites():
            places = {
                at for entry in suite.entries for at, mark in enumerate(entry.marks) if mark == FLAKE or mark in RED
            }
            if self._flaked_before:
                places |= {at for at, name in enumerate(suite.tests) if self._flakes_before(port, suite, name)}
            found += [each for at in sorted(places) if (each := self.at(port, suite, at)) and each.flakes]
        return sorted((each for each in found if each.state != "gone"), key=lambda each: -each.flakes / each.runs)

    def _flakes_before(self, port: str, suite: SuiteLedger, name: str) -> int:
        return self._flaked_before[f"{port} {label(f'{suite.name}/{name}', suite.driver)}"]

    def at(self, port: str, suite: SuiteLedger, place: int) -> TestHistory | None:
        name = suite.tests[place]
        own = [entry for entry in suite.entries if entry.mark(place) != NO_RESULT]
        if not own:
            return None
        marks, last = "".join(entry.marks[place] for entry in own), own[-1]
        failures = sum(map(marks.count, RED))
        lucky = _passed_unchanged(own, marks) if failures else 0
        earlier = self._flakes_before(port, suite, name) if self._flaked_before else 0
        unlisted = len(self.ledger.flaky_before) if earlier else 0
        flakes, since, time = marks.count(FLAKE) + lucky + earlier, suite.streak(place), _trend(own, place)
        state: State = "failing" if since.first_bad else "flaky" if flakes else "steady"
        if (
            next(entry for entry in reversed(suite.entries) if entry.setup == last.setup) is not last
            and not last.repeats
        ):
            state = "gone"
        elif state == "steady" and time and time.slower:
            state = "slower"
        return TestHistory(
            port=port,
            suite=suite.name,
            name=name,
            driver=suite.driver,
            state=state,
            runs=len(own) + unlisted,
            nights=sum(entry.night for entry in own) + unlisted,
            flakes=flakes,
            failures=failures - lucky,
            results=marks,
            last_run=last.run,
            failing_since=since.first_bad,
            last_good=since.last_good,
            time=time,
            measured=_measured(own, name),
        )


def _passed_unchanged(entries: Sequence[SuiteEntry], marks: str) -> int:
    """The failures after which it passed though nothing had changed."""
    passed, lucky = set[tuple[str, str, str]](), 0
    for entry, mark in zip(reversed(entries), reversed(marks), strict=True):
        if mark in RED:
            lucky += (entry.machine, entry.setup, entry.inputs) in passed
        elif entry.inputs:
            passed.add((entry.machine, entry.setup, entry.inputs))
    return lucky


def _measured(entries: Sequence[SuiteEntry], name: str) -> Measured | None:
    for entry in reversed(entries):
        if name in entry.repeats and 0 <= (failures := entry.repeats[name][0]) <= (runs := entry.repeats[name][1]):
            low, high = interval(failures, runs)
            return Measured(run=entry.run, runs=runs, failures=failures, low=low, high=high)
    return None


def _trend(entries: Sequence[SuiteEntry], place: int) -> Trend | None:
    """Nights come before other runs, so that one run with -k does not hide how the nights went."""
    timed = [(entry, seconds) for entry in entries if (seconds := entry.seconds(place)) is not None]
    if not timed:
        return None
    model = next((entry for entry, _ in reversed(timed) if entry.night), timed[-1][0])
    alike = [
        (entry, seconds) for entry, seconds in timed if (entry.setup, entry.machine) == (model.setup, model.machine)
    ]
    alike = [(entry, seconds) for entry, seconds in alike if entry.pace.cache == "warm"] or alike
    times = [round(seconds, 3) for _, seconds in alike]
    (first, now), (was, fair) = _ends(times), _ends([seconds / max(1.0, entry.pace.load) for entry, seconds in alike])
    # One slow run may be chance.
    slower = len(times) > 3 and min(now, fair) >= max(was * FACTOR, first + _LEAST_LOSS)
    return Trend(seconds=tuple(times), first=first, now=now, slower=slower)


def _ends(times: Sequence[float]) -> tuple[float, float]:
    some = min(_LATELY, max(1, len(times) // 2))
    return statistics.median_high(times[:some]), statistics.median_low(times[-some:])
