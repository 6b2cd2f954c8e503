"""The results of one suite on one driver, as the cache keeps them."""

from msgspec import field
from msgspec.structs import replace

from harness.store.cache import Cache
from harness.store.measure_record import LineCoverage
from harness.store.records import FLAKY_STATUSES, DriverRecord, Record, SuiteRecord, TestRecord

_KIND = "test-results"


class Outcome(Record, frozen=True, kw_only=True):
    format: int = 1
    run: str
    suite: SuiteRecord
    driver: DriverRecord | None = None
    tests: tuple[TestRecord, ...] = ()
    lines: tuple[LineCoverage, ...] = ()
    # By test: shaders that it may depend on, and that are no proof.
    also_ran: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def has_failure(self) -> bool:
        """Even one that a further try has made up for."""
        return self.suite.error is not None or any(not t.green or t.status in FLAKY_STATUSES for t in self.tests)

    @property
    def repeatable(self) -> bool:
        """Whether it is green, and a new run can be expected to give it again."""
        # Where nothing ran, something that the tests need was missing, and may be there by now.
        silent = not any(test.ran for test in self.tests) and not all(test.excused_by for test in self.tests)
        return not (self.has_failure or silent or self.suite.unaffected)


def reusable(cache: Cache, key: str) -> Outcome | None:
    outcome = cache.load(_KIND, key, Outcome)
    if outcome is None or not outcome.repeatable:
        return None
    tests = tuple(_without_files(test) if test.artifacts or test.pictures else test for test in outcome.tests)
    return replace(outcome, suite=replace(outcome.suite, from_run=outcome.run), tests=tests)


def _without_files(test: TestRecord) -> TestRecord:
    """They lie in the earlier run's folder."""
    pictures = tuple(replace(each, expected=None, got=None, difference=None) for each in test.pictures)
    return replace(test, artifacts=(), pictures=pictures)


def keep(cache: Cache, key: str, outcome: Outcome) -> None:
    """One that cannot be reused is kept too: it must displace an earlier one that could."""
    cache.save(_KIND, key, outcome)
