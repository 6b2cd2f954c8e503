"""One run of the tests with no fault, which shows what each executes and which faults would make a difference to it."""

from collections.abc import Callable, Sequence
from textwrap import indent
from typing import Literal, NamedTuple

from harness.guest.protocol.checks import Covered
from harness.guest.protocol.tests import Batch
from harness.store.records import Record
from harness.suites.checks.setup import instrumented_folder
from harness.suites.mutation.bench import Bench
from harness.suites.session import Session

_KIND = "mutation-surveys"
_BATCHES_AT_ONCE = 6  # for each job. An interrupt loses no more than these


class Sighting(Record, frozen=True, kw_only=True):
    outcome: Literal["passed", "red", "other"]  # the last for a skip, and for a failure that a baseline expects
    seconds: float = 0.0
    covered: tuple[Covered, ...] = ()


class _Survey(Record, frozen=True, kw_only=True):
    format: int = 1
    tests: dict[str, Sighting]


class Tester(NamedTuple):
    """One test on one driver."""

    bench: Bench
    name: str
    sighting: Sighting

    @property
    def full_name(self) -> str:
        return f"{self.bench.suite.name}/{self.name}"


def failing(testers: Sequence[Tester]) -> list[str]:
    return sorted({each.full_name for each in testers if each.sighting.outcome == "red"})


def survey(session: Session, bench: Bench, choose: Callable[[Sequence[str]], list[str]], afresh: bool) -> list[Tester]:
    """`choose` picks from the suite's tests. Those that an earlier survey with the same inputs saw do not run again."""
    cache, tables = session.jail.cache, instrumented_folder(session)
    kept = None if afresh else cache.load(_KIND, bench.key, _Survey)
    known = {
        name: each
        for name, each in (kept.tests if kept else {}).items()
        if each.outcome != "red" and all((tables / event.table).is_file() for event in each.covered)
    }
    if bench.listed is None:
        chosen, batches = None, [] if kept and known == kept.tests else [Batch()]
    else:
        chosen = choose(list(dict.fromkeys(bench.listed.names)))
        missing = [name for name in chosen if name not in known]
        batches = bench.batches(missing) if missing else []
    step = _BATCHES_AT_ONCE * session.jobs
    unlisted, unkept = list[str](), set[str]()  # failures of no listed test, and what must run to show them again
    for start in range(0, len(batches), step):
        session.progress(f"{bench.label}: running the tests with no fault, {start} of {len(batches)} batches")
        known |= (found := _sightings(session, bench, batches[start : start + step]))
        red = {name for name, each in found.items() if each.outcome == "red"}
        if bench.listed and (own := red.difference(bench.listed.names)):
            unlisted += sorted(own)
            unkept |= found.keys()
        if session.store:
            cache.save(_KIND, bench.key, _Survey(tests={name: known[name] for name in known if name not in unkept}))
    names = choose(list(known)) if chosen is None else [*chosen, *unlisted]
    bench.unfit = known.keys() - {name for name in names if name in known and known[name].outcome == "passed"}
    return [Tester(bench, name, known.get(name) or Sighting(outcome="red")) for name in names]


def _sightings(session: Session, bench: Bench, batches: Sequence[Batch]) -> dict[str, Sighting]:
    """The marks can change how a driver rounds, so a test is red only if it also fails without them."""
    ran, found = bench.with_marks(batches), dict[str, Sighting]()
    doubted = sorted({result.batch for test, result in ran if not bench.baseline.verdict((test,)).green})
    again = bench.as_usual([batches[number] for number in doubted]) if doubted else []
    red = {test.name: test for test in (bench.baseline.verdict((each.test,)) for each in again) if not test.green}
    for test in red.values():
        session.log(f"=>> With no fault, {test.name} gives {test.status}:\n{indent(test.message, '    ')}")
    for test, result in ran:
        verdict = bench.baseline.verdict((test,))
        if test.name in red or test.name in found:  # two results under one name cannot be told apart
            found[test.name] = Sighting(outcome="red" if test.name in red else "other", seconds=test.seconds)
        # A flake would seem to catch any fault.
        elif verdict.green and verdict.passed and not bench.baseline.may_flake(test):
            covered = tuple(dict.fromkeys((*result.seen.covered, *result.seen_outside.covered)))
            found[test.name] = Sighting(outcome="passed", seconds=test.seconds, covered=covered)
        else:
            found[test.name] = Sighting(outcome="other", seconds=test.seconds)
    return found
