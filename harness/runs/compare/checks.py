"""What changed in a port's checks, and in what they found, between two runs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from harness.logs.findings import Finding, Severity
from harness.runs.wording import count
from harness.store import records
from harness.store.records import PortRecord, SuiteRecord
from harness.text import some

_Test = tuple[str, str | None, str]  # its suite, driver and name
_Identity = tuple[object, ...]


class _Sighting(NamedTuple):
    test: _Test
    entry: records.Finding | records.Unchecked


def _identity(entry: records.Finding | records.Unchecked) -> _Identity:
    """A patch moves lines, and a message names invocations and offsets, so the line's text stands for both."""
    if isinstance(entry, records.Unchecked):
        return entry.check, entry.module
    row = (entry.line or 0) - entry.excerpt_start
    text = " ".join(entry.excerpt[row].split()) if 0 <= row < len(entry.excerpt) else entry.function
    return entry.check, entry.shader, entry.file, entry.variable, text


def _sightings(port: PortRecord) -> dict[_Identity, list[_Sighting]]:
    found = defaultdict(list)
    for test in port.tests:
        entries: list[records.Finding | records.Unchecked] = [*test.findings, *test.unchecked]
        for entry in entries:
            found[_identity(entry)].append(_Sighting((test.suite, test.driver, test.name), entry))
    return found


class _Looked:
    """Which tests a run really checked. Only there does the lack of a finding say anything."""

    def __init__(self, port: PortRecord) -> None:
        self._suites = {(suite.name, suite.driver): suite for suite in port.suites}
        self._tests = {(test.suite, test.driver, test.name): test for test in port.tests}

    def had_on(self, sighting: _Sighting) -> bool:
        suite = self._suites.get(sighting.test[:2])
        return suite is not None and sighting.entry.check in suite.checks

    def checked(self, sighting: _Sighting) -> bool:
        test = self._tests.get(sighting.test)
        if test is None or not self.had_on(sighting) or any(e.check == sighting.entry.check for e in test.unchecked):
            return False
        return test.ran and test.status not in ("Crash", "Timeout", "NoDispatch")


def _line(sightings: list[_Sighting]) -> str:
    tests = sorted({f"{suite}/{name}" for (suite, _, name), _ in sightings})
    return f"{sightings[0].entry.sentence} (in {some(tests, 2)})"


def compare_findings(old: PortRecord, new: PortRecord) -> Iterator[Finding]:
    before, after = _sightings(old), _sightings(new)
    if not (before or after):
        return
    then, now = _Looked(old), _Looked(new)
    groups: dict[tuple[Severity, str, str], list[str]] = defaultdict(list)
    for identity, seen in (*before.items(), *after.items()):
        noun = "finding" if isinstance(seen[0].entry, records.Finding) else "unchecked module"
        if identity not in after:
            if any(map(now.checked, seen)):
                groups["improvement", noun, " vanished"].append(_line(seen))
            else:
                groups["change", noun, " of the old run, where the new one did not check"].append(_line(seen))
        elif identity not in before:
            if all(each.entry.excused_by for each in seen):
                groups["change", f"new {noun}", ", excused by a baseline"].append(_line(seen))
            elif any(map(then.had_on, seen)):
                groups["regression", f"new {noun}", ""].append(_line(seen))
            else:
                groups["change", noun, " where the old run did not check"].append(_line(seen))
    for (severity, noun, words), lines in groups.items():
        yield Finding("finding", severity, f"{count(len(lines), noun)}{words}", details=tuple(sorted(lines)))


def _settings(suite: SuiteRecord) -> set[str]:
    return {*suite.checks, *([f"the profile {suite.profile}"] if suite.profile else [])}


def compare_checks(old: PortRecord, new: PortRecord) -> Iterator[Finding]:
    before = {(suite.name, suite.driver): _settings(suite) for suite in old.suites if suite.skipped is None}
    changed = defaultdict(set)
    for suite in new.suites:
        was, now = before.get((suite.name, suite.driver)), _settings(suite)
        if was is not None and suite.skipped is None and was != now:
            parts = (("with", now - was), ("without", was - now))
            changed["; ".join(f"{word} {', '.join(sorted(names))}" for word, names in parts if names)].add(suite.name)
    if changed:
        lines = sorted(f"{some(sorted(suites))}: now {words}" for words, suites in changed.items())
        yield Finding("finding", "change", "the two runs had different checks", details=tuple(lines))
