"""The doctest runner. Each test case has a process, and its result comes from the XML reporter."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ..protocol.tests import Listed, Result, Status
from .excerpt import excerpt, joined
from .framework import REPORT, Framework, described, read_report


class _Place(NamedTuple):
    number: int  # from 1, among the cases that run
    name: str
    line: str


class DocTest(Framework):
    title = "doctest"
    alone = True
    failure_codes = (1,)

    def cases(self) -> Listed:
        return Listed(tuple(self.once(self._places)))

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        """By its place in the list, since names may repeat and a filter cannot hold every name."""
        if (place := self.once(self._places)[names[0]]) is None:
            return ["true"]
        choice = [f"--dt-first={place.number}", f"--dt-last={place.number}"]
        return self.command([*choice, "--dt-duration", *_report(scratch / REPORT)])

    def collect(self, names: list[str], scratch: Path) -> list[Result]:
        """A crash gives no result here, so that it is told by the exit status."""
        if (place := self.once(self._places)[names[0]]) is None:
            return [Result(name=names[0], status="Skip", reason="it is marked with doctest::skip")]
        root = read_report(scratch)
        if root is None or root.find(".//Exception[@crash='true']") is not None:
            return []
        ran = [case for case in root.iter("TestCase") if case.get("skipped") != "true"]
        # The place holds another case if this process counts differently from the one that listed them.
        own = [case for case in ran if (case.get("name", ""), case.get("line", "")) == (place.name, place.line)]
        return [_result(names[0], case) for case in own]

    def _places(self) -> dict[str, _Place | None]:
        """None for a skipped case. A name has its test suite, or a number, where it is not enough."""
        running, every = self._listed(), self._listed("--dt-no-skip")
        places: dict[tuple[str, ...], list[int]] = {}
        for place, case in enumerate(running, 1):
            places.setdefault(case, []).append(place)
        counts, used = Counter(case[0] for case in every), Counter[str]()
        found = {}
        for case in every:
            name = f"{case[1]}/{case[0]}" if counts[case[0]] > 1 and case[1] else case[0] or "unnamed"
            used[name] += 1
            found[name if used[name] == 1 else f"{name} #{used[name]}"] = (
                _Place(places[case].pop(0), case[0], case[3]) if places.get(case) else None
            )
        return found

    def _listed(self, *flags: str) -> list[tuple[str, ...]]:
        root = self.listing(lambda path: ["--dt-list-test-cases", *flags, *_report(path)])
        keys = ("name", "testsuite", "filename", "line")
        return [tuple(case.get(key, "") for key in keys) for case in root.iter("TestCase")]


def _report(path: Path) -> list[str]:
    return ["--dt-reporters=xml", f"--dt-out={path}"]


def _result(name: str, case: ElementTree.Element) -> Result:
    verdict = next(case.iter("OverallResultsAsserts"), ElementTree.Element("none"))
    notes = [note for note in case.iter() if note.get("success") == "false" or note.tag == "Message"]
    notes += [note for parent in (case, *case.iter("SubCase")) for note in parent.findall("Exception")]
    failed = verdict.get("failures", "0") != "0" or case.find(".//Exception") is not None
    status: Status = "Pass"
    reason = ""
    if verdict.get("test_case_success") != "true":
        status = "Fail"
        if not failed:
            marked = case.get("should_fail") == "true"
            reason = (
                "it passed, though it is marked to fail" if marked else "it broke its own limit of time or failures"
            )
    elif failed and ("true" in (case.get("should_fail"), case.get("may_fail")) or verdict.get("expected_failures")):
        status = "ExpectedFail"
    output = "" if status == "Pass" else excerpt(joined(*map(described, notes)))
    return Result(name=name, status=status, seconds=float(verdict.get("duration", 0)), reason=reason, output=output)
