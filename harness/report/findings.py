"""What the checks found, with equal entries as one, and which checks a run passed. Every output starts from these."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from harness.runs.wording import count
from harness.store.records import Finding, PortRecord, RunRecord, TestRecord
from harness.suites import lines
from harness.text import some

# Invocations, indices and handles differ from test to test. A number after a colon is a line, which tells faults apart.
_INCIDENTAL = re.compile(r"(?<![:\w])-?(?:0x[0-9a-f]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?)", re.IGNORECASE)


@dataclass(kw_only=True)
class Group:
    """A finding, or what kept checks from running, with all the tests that have it."""

    finding: Finding | None = None  # the first of them; None where checks could not run
    checks: tuple[str, ...]
    message: str
    excused_by: str | None
    tests: list[TestRecord] = field(default_factory=list)
    shaders: dict[str, None] = field(default_factory=dict)

    @property
    def headline(self) -> str:
        if self.finding:
            return lines.finding_headline(self.finding)
        return lines.unchecked_headline(self.checks, some(list(self.shaders)), self.message)

    @property
    def facts(self) -> str:
        return lines.finding_facts(self.finding, some(list(self.shaders))) if self.finding else ""

    @property
    def names(self) -> list[str]:
        """Of its tests; one that ran on two drivers is there once."""
        return list(dict.fromkeys(f"{test.suite}/{test.name}" for test in self.tests))

    @property
    def reach(self) -> str:
        drivers, names = " and ".join(sorted({test.driver for test in self.tests if test.driver})), self.names
        return f"in {count(len(names), 'test')}{drivers and f' on {drivers}'}: {some(names)}"

    @property
    def details(self) -> list[str]:
        """All that follows the headline."""
        return [*(lines.finding_details(self.finding, self.facts) if self.finding else ()), self.reach]


def groups_of(port: PortRecord) -> list[Group]:
    """Findings come first, and among them those that most tests have."""
    groups: dict[Hashable, Group] = {}
    for test in (test for test in port.tests if test.findings or test.unchecked):
        for key, shader, first in _entries(test):
            group = groups.setdefault((key, first.excused_by), first)
            if not group.tests or group.tests[-1] is not test:
                group.tests.append(test)
            if shader:
                group.shaders[shader] = None
    return sorted(groups.values(), key=lambda group: (group.finding is None, -len(group.names)))


def _entries(test: TestRecord) -> Iterator[tuple[Hashable, str | None, Group]]:
    for each in test.findings:
        group = Group(finding=each, checks=(each.check,), message=each.message, excused_by=each.excused_by)
        place = (each.file, each.line) if each.line else (each.shader, each.function, each.instruction)
        yield (each.check, place, each.variable, gist(each)), each.shader, group
    for (module, reason, excused_by), checks in lines.by_cause(test.unchecked).items():
        yield (checks, reason), module, Group(checks=checks, message=reason, excused_by=excused_by)


def gist(finding: Finding) -> str:
    return _INCIDENTAL.sub("N", finding.message.partition("\n")[0])


def apart(port: PortRecord) -> tuple[list[Group], list[Group]]:
    """Those that stand, and those that a baseline excuses."""
    groups = groups_of(port)
    return [group for group in groups if not group.excused_by], [group for group in groups if group.excused_by]


def tally(groups: Sequence[Group]) -> str:
    found = sum(group.finding is not None for group in groups)
    parts = [count(found, "finding")] * bool(found)
    if modules := {module for group in groups if group.finding is None for module in group.shaders or [""]}:
        parts.append(f"{count(len(modules), 'module')} not checked")
    return " and ".join(parts)


def checks_sentence(record: RunRecord) -> str:
    suites = [suite for port in record.ports for suite in port.suites if suite.checks_left_out]
    names = ", ".join(dict.fromkeys(name for suite in suites for name in suite.checks_left_out))
    drivers = " and ".join(dict.fromkeys(suite.driver or "" for suite in suites))
    return _checks(record) + (names and f"; left out on {drivers}, which is no software driver: {names}")


def _checks(record: RunRecord) -> str:
    """Only suites in which a shader could run count: one that compiles, or that stays on the CPU, has no check."""
    passed = record.outcome == "pass"
    places: dict[str, list[str]] = defaultdict(list)
    for port in record.ports:
        for checks, suites in _suites_by_checks(port, passed=passed).items():
            places[checks].append(" ".join(filter(None, (port.name if len(record.ports) > 1 else "", suites))))
    if not any(places):
        return "Checks: none"
    parts = [
        (checks or "none") + (f" in {', '.join(names)}" if len(places) > 1 else "")
        for checks, names in sorted(places.items(), key=lambda item: -len(item[0]))
    ]
    if not passed:
        return f"Checks that were on: {'; '.join(parts)}"
    excused = tally([group for port in record.ports for group in groups_of(port)])
    return f"Checks passed: {'; '.join(parts)}" + (excused and f"; baselines excuse {excused}")


def _suites_by_checks(port: PortRecord, *, passed: bool) -> dict[str, str]:
    """No suite is named if all had the same checks, and no driver if all of a suite's had."""
    tried = {(test.suite, test.driver) for test in port.tests if (test.passed if passed else test.ran)}
    suites = [each for each in port.suites if each.driver and each.proof != "compile"]
    checks = {(each.name, each.driver): lines.checks_on(each) for each in suites if (each.name, each.driver) in tried}
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for (name, driver), own in checks.items():
        alike = all(other == own for (suite, _), other in checks.items() if suite == name)
        names[own][name if alike else lines.label(name, driver)] = None
    return {own: " and ".join(listed) if len(names) > 1 else "" for own, listed in names.items()}
