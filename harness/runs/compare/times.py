"""The tests and phases of a port that became much slower. Whatever else could explain a time is given the blame."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.logs.findings import Finding
from harness.runs.history.entering import build_entry, suite_entry, time_of
from harness.runs.history.ledger import PortLedger, SuiteEntry, SuiteLedger
from harness.runs.history.pace import RECENT, Norm
from harness.runs.run import Run
from harness.runs.wording import count, exact_duration
from harness.store.records import Pace, PortRecord
from harness.suites.lines import label

# The least loss that counts, in seconds: as a rule, and where compiling may have taken an unknown part of the time.
_OF_A_TEST, _OF_A_SUITE, _OF_A_PHASE = (1.0, 30.0), (5.0, 60.0), (5.0, 60.0)
_MEASURABLE = 0.02  # a shorter time is mostly rounding, and says nothing of the machine's speed
_FEWEST_ON_ANOTHER_MACHINE = 5  # tests from which its speed is taken


class _Timed(NamedTuple):
    name: str
    seconds: float
    norm: Norm
    floor: float | None  # None where it only shows the machine's speed

    @property
    def ratio(self) -> float:
        return self.seconds / self.norm.usual

    def is_slow(self, others: float) -> bool:
        return self.floor is not None and self.norm.is_passed_by(self.seconds, self.floor, others)

    @property
    def words(self) -> str:
        before = f"usually {exact_duration(self.norm.usual)}" if self.norm.runs > 1 else None
        return f"took {exact_duration(self.seconds)}, {before or f'{exact_duration(self.norm.usual)} before'}"


class _Suite(NamedTuple):
    whole: _Timed
    tests: list[_Timed]
    driver: str | None
    same_machine: bool

    @property
    def typical(self) -> _Timed:
        """What shows the machine's speed. The sum would also grow with one slower test."""
        measurable = sorted(_measurable(self.tests), key=lambda test: test.ratio)
        return measurable[(len(measurable) - 1) // 2] if measurable else self.whole


def compare_times(run: Run, port: PortRecord, past: PortLedger) -> Iterator[Finding]:
    """`past` ends with the run that this one is compared with."""
    phases, suites = list(_phases(run, port, past)), list(_suites(run, port, past))
    typical = [suite.typical for suite in suites]
    parts = [*phases, *typical]
    for phase in phases:
        if phase.is_slow(_speed_of([part for part in parts if part is not phase])):
            yield Finding("slow", "change", f"{phase.name} {phase.words}")
    slow: dict[str | None, list[_Timed]] = defaultdict(list)
    for suite, own in zip(suites, typical, strict=True):
        elsewhere = _speed_of([part for part in parts if part is not own])
        found = _slow_tests(suite, elsewhere)
        slow[suite.driver] += found
        if not found and suite.same_machine and suite.whole.is_slow(elsewhere):
            yield Finding("slow", "change", f"{suite.whole.name} {suite.whole.words}", details=_worst(suite.tests, 3))
    for driver, tests in slow.items():
        if tests:
            summary = f"{count(len(tests), 'test')}{f' on {driver}' if driver else ''} became much slower"
            yield Finding("slow", "change", summary, details=_worst(tests, len(tests)))


def _worst(tests: Sequence[_Timed], most: int) -> tuple[str, ...]:
    by_loss = sorted(tests, key=lambda test: test.norm.usual - test.seconds)
    return tuple(f"{test.name} {test.words}" for test in by_loss[:most])


def _measurable(parts: Sequence[_Timed]) -> list[_Timed]:
    return [part for part in parts if part.norm.usual >= _MEASURABLE]


def _speed_of(parts: Sequence[_Timed]) -> float:
    """How many times as long most of these took."""
    ratios = [part.ratio for part in _measurable(parts)]
    return statistics.median_low(ratios) if ratios else 1.0


def _slow_tests(suite: _Suite, elsewhere: float) -> list[_Timed]:
    peers = _measurable(suite.tests)
    if not suite.same_machine and len(peers) < _FEWEST_ON_ANOTHER_MACHINE:
        return []
    others = _speed_of(peers) if len(peers) > 1 else elsewhere
    return [test for test in suite.tests if test.is_slow(others)]


def _phases(run: Run, port: PortRecord, past: PortLedger) -> Iterator[_Timed]:
    if (new := build_entry(run, port)) is None:
        return
    alike = [old for old in past.builds if (old.machine, old.setup) == (new.machine, new.setup)]
    for name, (seconds, pace) in new.phases.items():
        earlier = [old.phases[name] for old in alike if name in old.phases]
        # Only an earlier phase that had no less to compile is a measure.
        sure = [(was, then) for was, then in earlier if pace.cache == "warm" or then.cache == "cold"]
        unsure = [(was, then) for was, then in earlier if "unknown" in (pace.cache, then.cache)]
        unsure = [(was, then) for was, then in unsure if {pace.cache, then.cache} <= {"unknown", "cold"}]
        if times := [(was, then) for was, then in sure if then.cache == pace.cache] or sure or unsure:
            handicaps = [pace.load / _load(then) * max(1, then.jobs / max(1, pace.jobs)) for _, then in times]
            floor = _OF_A_PHASE[not sure or pace.cache == "unknown"]
            yield _Timed(name, seconds, Norm.of([was for was, _ in times], handicaps), floor)


def _load(pace: Pace) -> float:
    return max(1.0, pace.load)


def _suites(run: Run, port: PortRecord, past: PortLedger) -> Iterator[_Suite]:
    times: dict[tuple[str, str | None], dict[str, float]] = defaultdict(dict)
    for test in port.tests:
        if (seconds := time_of(test)) is not None:
            times[test.suite, test.driver][test.name] = seconds
    kept = {(suite.name, suite.driver): suite for suite in past.suites}
    for suite in port.suites:
        key = suite.name, suite.driver
        if (
            not suite.from_run
            and key in kept
            and (found := _suite(suite_entry(run, port, suite), times[key], kept[key]))
        ):
            yield found


def _suite(new: SuiteEntry, times: dict[str, float], kept: SuiteLedger) -> _Suite | None:
    alike = [old for old in kept.entries if old.setup == new.setup]
    here = [old for old in alike if old.machine == new.machine]
    earlier, pace = here or alike, new.pace
    warm = pace.cache == "warm" or kept.driver is None
    # Times that hold compiling would raise the bar for those that hold none, and the other way round.
    earlier = ([old for old in earlier if old.pace.cache == pace.cache] or earlier)[-RECENT:]
    # Tests that run side by side share the memory and its caches.
    handicaps = [max(pace.load / _load(old.pace), pace.jobs / max(1, old.pace.jobs)) for old in earlier]
    tests = []
    for place, name in enumerate(kept.tests):
        if name in times:
            known = [
                (was, h) for old, h in zip(earlier, handicaps, strict=True) if (was := old.seconds(place)) is not None
            ]
            if known:
                norm = Norm.of(*zip(*known, strict=True))
                tests.append(_Timed(f"{kept.name}/{name}", times[name], norm, _OF_A_TEST[not warm]))
    if not tests:
        return None
    usual, slow = sum(test.norm.usual for test in tests), sum(test.norm.slow for test in tests)
    norm = Norm(usual, slow, len(earlier), max(1.0, statistics.median(handicaps)))
    # What a cold cache adds to a whole suite has no bound.
    like = warm or (pace.cache != "mixed" and all(old.pace.cache in ("cold", pace.cache) for old in earlier))
    name = f"the {count(len(tests), 'test')} of {label(kept.name, kept.driver)}"
    floor = _OF_A_SUITE[pace.cache == "unknown" and not warm] if like else None
    return _Suite(_Timed(name, sum(test.seconds for test in tests), norm, floor), tests, kept.driver, bool(here))
