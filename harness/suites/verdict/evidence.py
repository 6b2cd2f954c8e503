"""Green needs evidence: a suite in which nothing failed must also have shown something."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from harness.recipe.schema import Recipe, Suite
from harness.store.records import SuiteRecord, TestRecord
from harness.suites.choose import matches
from harness.suites.judging.lack import DEVICE_TYPE_HINT
from harness.suites.lines import tally
from harness.suites.runners.table import RUNNERS
from harness.suites.session import Selection


def demand_evidence(
    recipe: Recipe, selection: Selection, records: Sequence[SuiteRecord], tests: Sequence[TestRecord]
) -> tuple[SuiteRecord, ...]:
    """The records of the suites, with an error in each that showed nothing. `tests` are those of all shards."""
    suites = {suite.name: suite for suite in recipe.tests}
    results: dict[tuple[str, str | None], list[TestRecord]] = defaultdict(list)
    for test in tests:
        results[test.suite, test.driver].append(test)

    def checked(record: SuiteRecord) -> SuiteRecord:
        own = results[record.name, record.driver]
        if record.error or record.skipped is not None or record.unaffected or not all(test.green for test in own):
            return record
        lack = _lack_among_chosen(record, own) if selection.keywords else _lack(suites[record.name], record, own)
        return replace(record, error=lack) if lack else record

    return tuple(map(checked, records))


def lack_among_affected(
    suite: Suite, selection: Selection, record: SuiteRecord, tests: Sequence[TestRecord]
) -> str | None:
    """For a suite in which none of the tests that --affected left out had shown anything."""
    if selection.keywords or not tests or not all(test.green for test in tests):
        return None
    return _lack(suite, record, tests)


def _lack(suite: Suite, record: SuiteRecord, tests: Sequence[TestRecord]) -> str | None:
    if not tests and record.redundant:
        return "baselines/redundant.txt leaves it no test\nRun `harness trim`, which writes that file anew."
    if not tests:
        return "`full:` leaves it no test\nKeep one quick test out of `full:`, or read $HARNESS_FULL in the script."
    if record.driver is None:
        if any(test.ran for test in tests):
            return None
        remedy = "Give it what its tests need, under `depends:` or `env:`, or remove the suite."
        return f"no test ran: {tally(tests)}\n{_first_skip(tests)}{remedy}"
    if any(test.passed and (record.cpu_only or not matches(test.name, suite.cpu)) for test in tests):
        return None
    what = "only tests under `cpu:` passed" if any(test.passed for test in tests) else "no test passed"
    remedy = f"If it cannot work on this driver, add to the suite: `drivers: {{{record.driver}: the reason}}`"
    if not (suite.device_type or RUNNERS[suite.runner].program or any(test.device for test in tests)):
        remedy += f"\n{DEVICE_TYPE_HINT}."
    return f"{what}: {tally(tests)}\n{_first_skip(tests)}{remedy}"


def _lack_among_chosen(record: SuiteRecord, tests: Sequence[TestRecord]) -> str | None:
    """-k may well choose only tests that are known to fail, or to skip on one of the drivers."""
    if any(test.ran for test in tests) or all(test.excused_by for test in tests):
        return None
    remedy = f"If they are meant to skip, list them in baselines/{record.driver or 'all'}-expected-skips.txt."
    return f"no test ran of those that -k chose: {tally(tests)}\n{_first_skip(tests)}{remedy}"


def _first_skip(tests: Sequence[TestRecord]) -> str:
    skip = next((test for test in tests if test.status == "Skip" and test.message.strip()), None)
    return f"{skip.name} skipped: {skip.message.strip().splitlines()[-1]}\n" if skip else ""


def untested(
    recipe: Recipe, selection: Selection, records: Sequence[SuiteRecord], tests: Sequence[TestRecord]
) -> Iterator[str]:
    """What keeps tests from being tried at all, and is no fault of one suite on one driver."""
    if selection.keywords:
        keywords = " or ".join(selection.keywords)
        if any(record.error or record.unaffected for record in records):
            return
        if not tests:
            yield f"no test matches -k {keywords}"
        elif all(test.green and not test.ran for test in tests):
            yield f"no test ran of those that -k {keywords} chose: {tally(tests)}"
        return
    tried = {record.name for record in records if record.skipped is None}
    # A suite that leaves out only the drivers of --driver is tried by a plain run.
    for suite in recipe.tests:
        if suite.needs_vulkan and suite.name not in tried and set(recipe.drivers) <= suite.drivers.keys():
            why = "it leaves out every driver of the recipe" if recipe.drivers else "the recipe lists no driver"
            yield f"suite {suite.name} ran on no driver: {why}; add one that it works on to the recipe's `drivers:`"
