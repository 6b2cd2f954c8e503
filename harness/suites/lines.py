"""What the suites write into the port's log."""

from collections import Counter
from collections.abc import Iterator, Sequence

from harness.store.records import DriverRecord, SuiteRecord, TestRecord


def label(suite: str, driver: str | None) -> str:
    return f"{suite} [{driver}]" if driver else suite


def outcome_lines(suite: SuiteRecord, driver: DriverRecord | None, tests: Sequence[TestRecord]) -> Iterator[str]:
    if driver:
        yield f"=> Driver {driver.name}: {driver.version}"
    yield from _result_lines(tests)
    verdict, *details = (suite.error or tally(tests)).split("\n")
    yield from (f"    {line}" for line in details)
    yield f"===>  Suite {label(suite.name, suite.driver)}: {verdict}"


def _result_lines(tests: Sequence[TestRecord]) -> Iterator[str]:
    """A test's own text is indented, so that it cannot pass for a line of the harness."""
    for test in tests:
        facts = f"{test.seconds:.2f} s"
        if test.driver and test.dispatches is not None:
            facts += f", {test.dispatches} dispatches"
        yield f"{test.status}: {label(f'{test.suite}/{test.name}', test.driver)} ({facts})"
        yield from (f"    {line}" for line in test.message.splitlines())


def tally(tests: Sequence[TestRecord]) -> str:
    counts = Counter(test.status for test in tests)
    return ", ".join(f"{count} {status}" for status, count in sorted(counts.items())) or "no test selected"
