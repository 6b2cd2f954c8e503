"""Runs tests with one fault in place, a few at first and then more, until one fails or none is left."""

import dataclasses
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from harness.guest.protocol.checks import PLANTED
from harness.guest.protocol.tests import Batch
from harness.interrupt import pause
from harness.store.files import make_folder, set_plain_modes
from harness.store.mutation_record import Fate
from harness.store.records import Record
from harness.suites.mutation.bench import PLANTED_FOLDER, Bench
from harness.suites.mutation.field import Field
from harness.suites.mutation.survey import Tester
from harness.suites.runners.table import DEFAULT_TIMEOUT
from harness.suites.session import Session

_KIND = "mutation-trials"
_FAULTS_AT_ONCE = 12  # for each job
_MOST_TESTS_AT_ONCE = 160  # for one fault
_LEAST_TIMEOUT, _SLOWER = 20.0, 10  # a test with a fault hangs if it takes this long, and so many times its usual time

# The last says nothing: the test did not load the faulty module, or it also fails with no fault.
Answer = Literal["caught", "passed", "void"]


class _Answers(Record, frozen=True, kw_only=True):
    format: int = 1
    faults: dict[str, dict[str, Answer]]  # by the fault's name, and then by the test's


class Verdict(NamedTuple):
    fate: Fate
    catcher: Tester | None = None


class _Try(NamedTuple):
    fault: int
    testers: list[Tester]  # of one bench


class Trials:
    """Answers are kept in the cache after each round, so a later run goes on where this one stops."""

    def __init__(self, session: Session, field: Field, rank: Callable[[Tester], int], *, afresh: bool) -> None:
        """Tests of a lower `rank` are all tried before any of a higher."""
        self._session, self._field, self._rank = session, field, rank
        self._answers: dict[Bench, dict[str, dict[str, Answer]]] = {}
        for bench in dict.fromkeys(tester.bench for tester in field.testers):
            kept = None if afresh else session.jail.cache.load(_KIND, bench.key, _Answers)
            self._answers[bench] = kept.faults if kept else {}
        self._sound: dict[tuple[Bench, Batch], bool] = {}

    def run(self, faults: Sequence[int], seconds: float) -> dict[int, Verdict]:
        """No fault is begun after that time. One that is begun is finished, or the easy ones would count too much."""
        waiting, verdicts, deadline = deque(faults), dict[int, Verdict](), time.monotonic() + seconds
        active: list[_Try] = []
        while True:
            tries = [each for each in (self._next(each.fault, verdicts) for each in active) if each]
            while waiting and len(tries) < _FAULTS_AT_ONCE * self._session.jobs:
                new = self._next(waiting.popleft(), verdicts)
                if new and time.monotonic() > deadline:
                    waiting.clear()
                elif new:
                    tries.append(new)
            if not (active := tries):
                return {fault: verdicts[fault] for fault in faults if fault in verdicts}
            caught = sum(each.fate == "caught" for each in verdicts.values())
            self._session.progress(f"{len(verdicts)} of {len(faults)} faults tried, {caught} caught")
            by_bench = defaultdict(list)
            for each in tries:
                by_bench[each.testers[0].bench].append(each)
            for bench, some in by_bench.items():
                self._round(bench, some)
            pause(0)

    def _next(self, fault: int, verdicts: dict[int, Verdict]) -> _Try | None:
        """None once the fault has its verdict."""
        field, name = self._field, self._field.name_of(fault)
        testers = sorted(field.differs_for.get(fault, ()), key=lambda each: (self._rank(each), each.sighting.seconds))
        answers = [self._answers[each.bench].get(name, {}).get(each.name) for each in testers]
        untried = [each for each, answer in zip(testers, answers, strict=True) if answer is None]
        catcher = testers[answers.index("caught")] if "caught" in answers else None
        if untried and (catcher is None or self._rank(untried[0]) < self._rank(catcher)):
            first, count = untried[0], min(_MOST_TESTS_AT_ONCE, 2 + 4 * (len(testers) - len(untried)))
            alike = [each for each in untried if each.bench is first.bench and self._rank(each) == self._rank(first)]
            return _Try(fault, alike[:count] if first.bench.listed else alike)
        if catcher:
            verdicts[fault] = Verdict("caught", catcher)
        elif testers:
            verdicts[fault] = Verdict("unnoticed" if "passed" in answers else "not-planted")
        else:
            verdicts[fault] = Verdict("no-difference" if fault in field.reached else "not-reached")
        return None

    def _round(self, bench: Bench, tries: list[_Try]) -> None:
        slowest = max(tester.sighting.seconds for each in tries for tester in each.testers)
        timeout = min(bench.suite.timeout or DEFAULT_TIMEOUT, max(_LEAST_TIMEOUT, _SLOWER * slowest))
        with self._session.jail.cache.scratch() as folder:
            plan: list[tuple[_Try, Batch]] = []
            for each in tries:
                make_folder(folder / str(each.fault))
                self._field.plant(each.fault, each.testers, folder / str(each.fault))
                plan += ((each, batch) for batch in bench.batches([tester.name for tester in each.testers]))
            set_plain_modes(folder)
            batches = [dataclasses.replace(b, env=((PLANTED, f"{PLANTED_FOLDER}/{t.fault}"),)) for t, b in plan]
            red = self._red(bench, batches, folder, timeout)
            used = {each.fault for each in tries if (folder / str(each.fault) / "used").exists()}
            # A failure counts only if the same tests, in the same company, pass with no fault.
            doubts = dict.fromkeys(plan[number][1] for number in red if (bench, plan[number][1]) not in self._sound)
            failing = self._red(bench, list(doubts), folder, timeout) if doubts else {}
            self._sound |= {(bench, batch): number not in failing for number, batch in enumerate(doubts)}
        for number, (each, batch) in enumerate(plan):
            own = [tester.name for tester in each.testers if tester.name in batch.names or not batch.names]
            answers = self._answers[bench].setdefault(self._field.name_of(each.fault), {})
            others = {t.name for t in self._field.differs_for[each.fault] if t.bench is bench}.difference(own)
            if each.fault not in used or (number in red and not self._sound[bench, batch]):
                answers |= dict.fromkeys(own, "void")
            elif number in red and red[number] <= others:  # they ran along, and a later run may not choose them
                answers |= dict.fromkeys(own, "passed")
                answers |= dict.fromkeys(red[number], "caught")
            elif number in red:  # what failed may be the process, or a test that had to run along
                answers |= dict.fromkeys([name for name in own if name in red[number]][:1] or own[:1], "caught")
            else:
                answers |= dict.fromkeys(own, "passed")
        if self._session.store:
            self._session.jail.cache.save(_KIND, bench.key, _Answers(faults=self._answers[bench]))

    def _red(self, bench: Bench, batches: list[Batch], folder: Path, timeout: float) -> dict[int, set[str]]:
        """The tests that failed, by the number of their batch."""
        found = defaultdict(set)
        for test, result in bench.with_faults(batches, folder, timeout):
            if bench.is_red(test) and test.name not in bench.unfit:
                found[result.batch].add(test.name)
        return found
