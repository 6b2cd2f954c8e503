"""Which of a port's tests were left out, by `--affected` or as redundant, in a few lines."""

from collections import defaultdict
from collections.abc import Iterator

from harness.runs.wording import count
from harness.store.records import PortRecord, SuiteRecord
from harness.suites.lines import basis_of_choice, label
from harness.text import some


def affected_lines(port: PortRecord) -> Iterator[str]:
    """None without that flag."""
    groups: dict[str, list[SuiteRecord]] = defaultdict(list)
    for suite in port.suites:
        if basis := basis_of_choice(suite):
            groups[basis].append(suite)
    if port.unaffected and not port.tests:
        yield f"--affected: no test is affected, so {count(port.unaffected, 'test')} did not run"
    elif port.unaffected:
        yield f"--affected: {len(port.tests):,} ran, and {count(port.unaffected, 'test')} did not; this is no full run"
    for basis, suites in groups.items():
        where = f"in {some([label(suite.name, suite.driver) for suite in suites], 4)}, " * (len(groups) > 1)
        yield f"--affected: {where}{basis}"


def redundant_line(port: PortRecord) -> str:
    number = sum(suite.redundant for suite in port.suites)
    return f"{count(number, 'redundant test')} left to --full" if number else ""
