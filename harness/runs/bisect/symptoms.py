"""What a bad run shows and a good one does not, and whether a trial shows it too."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from harness.errors import InputError
from harness.phases.table import POSITION
from harness.runs.restore.deb import members
from harness.runs.run import Run, label, verdict
from harness.runs.wording import first_line, trouble
from harness.store.bisect_record import Symptom
from harness.store.records import FLAKY_STATUSES, Finding, PortRecord, SuiteRecord, TestRecord
from harness.suites.baselines.gist import gist
from harness.suites.choose import by_keywords

# "alike": it failed in the same place, but with other words. "varies": it failed and passed within the trial.
Seen = Literal["good", "bad", "alike", "varies", "untestable"]


class End(NamedTuple):
    """A port in one of the two runs."""

    run: Run
    port: PortRecord
    driver: str | None = None


@dataclass(frozen=True)
class Case:
    """A phase that failed; or, if it has them, a test, a finding of that test, a broken suite or other bytes."""

    good: End
    bad: End
    test: TestRecord | None = None
    finding: Finding | None = None
    suite: SuiteRecord | None = None
    file: str | None = None  # of the package; empty for all of them
    others: tuple[TestRecord, ...] = ()  # the port's other failures, which may have the same cause
    whole_suite: bool = False  # the test fails only among its neighbours

    @property
    def phase(self) -> str:
        """The last that a trial needs."""
        if self.file is not None:
            return "package"
        return "test" if self.test or not self.bad.port.failure else self.bad.port.failure.phase

    @property
    def is_tested(self) -> bool:
        return POSITION[self.phase] > POSITION["package"]

    @property
    def symptom(self) -> Symptom:
        port = self.bad.port.name
        if self.test and self.finding:
            return Symptom(kind="finding", port=port, subject=label(self.test), what=self.finding.check)
        if self.test:
            return Symptom(kind="test", port=port, subject=label(self.test), what=self.test.status)
        if self.file is not None:
            return Symptom(kind="bytes", port=port, subject=self.file, what="")
        return Symptom(kind="phase", port=port, subject=self.phase, what=first_line(self._complaint(self.bad.port)))

    def keywords(self, *, with_others: bool) -> tuple[str, ...] | None:
        """None stands for the bad run's own."""
        if self.suite:
            return (f"{self.suite.name}/",)
        if not self.test:
            return None
        own = f"{self.test.suite}/{'' if self.whole_suite else _listed_name(self.test)}"
        others = (f"{test.suite}/{_listed_name(test)}" for test in self.others if with_others)
        return tuple(dict.fromkeys((own, *others)))

    def judge(self, trial: End) -> tuple[Seen, str]:
        """With the reason, in words."""
        port = trial.port
        if not (port.failure and port.failure.phase == self.phase) and not _passed(port, self.phase):
            return "untestable", trouble(port)
        if self.test:
            return self._judge_test(self.test, trial)
        if self.file is not None:
            same = content(trial, self.file) == content(self.bad, self.file)
            return ("bad", "the bad run's bytes") if same else ("good", "not the bad run's bytes")
        if not (said := self._complaint(port, trial.driver)):
            return "good", f"{self.phase} succeeded"
        return "bad" if _masked(said) == _masked(self._complaint(self.bad.port)) else "alike", first_line(said)

    def _complaint(self, port: PortRecord, driver: str | None = None) -> str:
        if self.suite:
            wanted = (self.suite.name, driver or self.suite.driver)
            return next((each.error or "" for each in port.suites if (each.name, each.driver) == wanted), "")
        return re.sub(r"^\d+ of \d+ tests had .*\n?", "", port.failure.message) if port.failure else ""

    def _judge_test(self, wanted: TestRecord, trial: End) -> tuple[Seen, str]:
        test, before = counterpart(wanted, trial), counterpart(wanted, self.good)
        if test is None:
            errors = [suite.error for suite in trial.port.suites if suite.name == wanted.suite and suite.error]
            return "untestable" if errors or before else "good", first_line(next(iter(errors), "no such test"))
        if self.finding:
            found = [each for each in _open_findings(test) if each.check == self.finding.check]
            if _place(self.finding) in map(_place, found):
                return "bad", f"{self.finding.check} found it"
            if set(map(_place, found)) - set(map(_place, _open_findings(before))):
                return "alike", found[0].sentence
            as_before = test.green or (before is not None and test.status == before.status)
            return "good" if as_before else "untestable", f"{test.status}, without the finding"
        if test.status in FLAKY_STATUSES:
            return "varies", ", ".join(test.tries)
        if test.status == wanted.status:
            return "bad" if gist([wanted, test]) else "alike", test.status
        if before and test.status == "Skip" != before.status:
            return "untestable", test.status
        return "good" if test.green or (before and test.status == before.status) else "alike", test.status

    def explained(self, trial: End) -> tuple[str, ...]:
        """Those of the other failures that the trial has too."""
        tests = {(test.suite, test.name, test.driver): test for test in trial.port.tests}
        driver = {self.bad.driver: trial.driver}  # the trial may have had the good run's in its place
        found = ((t, tests.get((t.suite, t.name, driver.get(t.driver, t.driver)))) for t in self.others)
        return tuple(label(other) for other, test in found if test and test.status == other.status)


def counterpart(test: TestRecord, end: End) -> TestRecord | None:
    wanted = (test.suite, test.name, end.driver)
    return next((each for each in end.port.tests if (each.suite, each.name, each.driver) == wanted), None)


def content(end: End, file: str) -> str | None:
    """The hash of a file of the port's package, or of all of them."""
    if not (package := end.port.package) or not file:
        return package.payload if package else None
    if not (path := end.run.file(package.path)):
        raise InputError(f"{end.run.folder}: has no {package.path}", "the whole folder of the run is needed")
    names = (file.lstrip("/"), f"usr/local/{file}")
    return next(
        (f"{each.mode} {each.link} {each.sha256}" for name, each in members(path, "data") if name in names), None
    )


def _passed(port: PortRecord, phase: str) -> bool:
    return any(each.name == phase and each.status in ("succeeded", "cached") for each in port.phases)


def _masked(text: str) -> str:
    return re.sub(r"\b[0-9a-f]{8,}\b|\d+|(?<=/tmp/)\S+", "#", text)


def _listed_name(test: TestRecord) -> str:
    """A result that is no test of its own has a remark after the name of one."""
    return re.sub(r" \((validation|process|pictures)\)$", "", test.name)


def _open_findings(test: TestRecord | None) -> list[Finding]:
    return [finding for finding in test.findings if not finding.excused_by] if test else []


def _place(finding: Finding) -> tuple[str | None, ...]:
    """Without the line, which an edit moves."""
    return finding.check, finding.file or finding.shader, finding.variable


def failures(good: Run, bad: Run, port: PortRecord, keywords: Sequence[str]) -> list[Case]:
    """The port's failures that the good run lacks. A keyword also selects a result that a baseline allows."""
    if verdict(port) == "unknown":
        return []
    peers = [each for each in good.record.ports if each.origin == port.origin and verdict(each) != "unknown"]
    peers.sort(key=lambda each: (each.name != port.name, not each.green))
    if good.folder != bad.folder and peers and peers[0].name == port.name:
        del peers[1:]  # what failed there as well is no news
    if port.failure and port.failure.phase != "test":
        passed = (each for each in peers if each is not port and _got_past(each, port.failure.phase))
        return [Case(End(good, each), End(bad, port)) for each in passed if not keywords][:1]
    cases = list(_of_tests(good, End(bad, port), [each for each in peers if _got_past(each, "package")], keywords))
    if port.failure and not keywords and peers:
        broken = {suite.name for suite in peers[0].suites if suite.error}
        for suite in {each.name: each for each in port.suites[::-1] if each.error and each.name not in broken}.values():
            driver = _drivers(peers[0], suite.driver)[0]
            cases.insert(0, Case(End(good, peers[0], driver), End(bad, port, suite.driver), suite=suite))
        if not cases and not port.unexpected and peers[0].green:
            cases.append(Case(End(good, peers[0]), End(bad, port)))
    return cases


def _got_past(port: PortRecord, phase: str) -> bool:
    return port.status != "skipped" and not (port.failure and POSITION[port.failure.phase] <= POSITION[phase])


def _drivers(port: PortRecord, first: str | None) -> list[str | None]:
    """Those that it was tested on: the given one first, and then its other versions."""
    if not (first and port.drivers):
        return [first]
    family = first.partition("-")[0]
    return [
        *sorted((each.name for each in port.drivers), key=lambda name: (name != first, not name.startswith(family)))
    ]


def _of_tests(good: Run, bad: End, peers: list[PortRecord], keywords: Sequence[str]) -> Iterator[Case]:
    """Steady failures come first, and the quickest of them, since one leads the search for all."""
    tests = [t for t in bad.port.tests if by_keywords(t.suite, [t.name], keywords)] if keywords else bad.port.unexpected
    known = {peer.name: {(t.suite, t.name, t.driver): t for t in peer.tests} for peer in peers}
    for test in sorted(tests, key=lambda test: (test.green, test.status in FLAKY_STATUSES, test.seconds)):
        here = bad._replace(driver=test.driver)
        ends = [End(good, peer, driver) for peer in peers for driver in _drivers(peer, test.driver)]
        if good.folder == bad.run.folder:
            ends = [end for end in ends if (end.port.name, end.driver) != (bad.port.name, test.driver)]
        else:
            ends = [end for end in ends if end.driver == test.driver] or ends
        for end in ends if test.status != "Pass" else ():
            before = known[end.port.name].get((test.suite, test.name, end.driver))
            old = set(map(_place, _open_findings(before)))
            finding = next((each for each in _open_findings(test) if _place(each) not in old), None)
            differs = before.status != test.status and before.green if before else not test.green
            if finding or (differs and (before or good.folder != bad.run.folder)):
                yield Case(end, here, test, finding, whole_suite="\nIt passes alone" in test.message)
                break


def other_bytes(good: Run, bad: Run, port: PortRecord, file: str) -> list[Case]:
    peers = sorted(
        (p for p in good.record.ports if p.origin == port.origin and p is not port), key=lambda p: p.name != port.name
    )
    if not (peers and peers[0].package and port.package):
        return []
    case = Case(End(good, peers[0]), End(bad, port), file=file)
    return [case] if content(case.good, file) != content(case.bad, file) else []


def with_others(lead: Case, pending: Sequence[Case]) -> Case:
    """Tests go together if they have the same good side: the same driver in both runs, or the lead's two."""

    def fits(case: Case) -> bool:
        drivers = (case.good.driver, case.bad.driver)
        unchanged = lead.good.driver == lead.bad.driver and drivers[0] == drivers[1]
        return case.good.port is lead.good.port and (unchanged or drivers == (lead.good.driver, lead.bad.driver))

    return replace(lead, others=tuple(case.test for case in pending if case.test and lead.test and fits(case)))
