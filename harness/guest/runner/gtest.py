"""The GoogleTest runner. Lists and results come from the program's XML; its lines say only which test is running."""

import re
from pathlib import Path
from xml.etree import ElementTree

from ..protocol.tests import Listed, Result, Status
from .dialects import Dialect
from .excerpt import excerpt, joined
from .framework import REPORT, Framework, read_report
from .junit import seconds_of

_LONGEST_FILTER = 100_000  # Linux takes 128 KiB in one argument
# The report calls a test that never started "completed". Only its start gives it away: second 0, in local time.
_NEVER = ("1970-01-01", "1969-12-31")


class GTest(Framework):
    title = "GoogleTest"
    failure_codes = (1,)
    chatter = re.compile(r"^Running main\(\) from |^Note: Google Test filter = |^\[[-=]{10}\]")

    def cases(self) -> Listed:
        root = self.listing(lambda path: ["--gtest_list_tests", f"--gtest_output=xml:{path}"])
        groups = root.iter("testsuite")
        return Listed(tuple(f"{group.get('name')}.{case.get('name')}" for group in groups for case in group))

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        choice = "--gtest_filter=" + ":".join(re.sub(r"[-:*]", "?", name) for name in names)  # a filter has no escapes
        if len(choice.encode()) > _LONGEST_FILTER:
            (scratch / "flags").write_text(choice, encoding="utf-8")
            choice = f"--gtest_flagfile={scratch}/flags"
        return self.command([choice, f"--gtest_output=xml:{scratch / REPORT}", "--gtest_color=no"])

    def variables(self, scratch: Path) -> dict[str, str]:
        return super().variables(scratch) | {"GTEST_BRIEF": "0", "GTEST_FAIL_FAST": "0"}

    def dialect_for(self, names: list[str]) -> Dialect:
        """A test may print the lines of another program, so only the names that this one was given count."""
        given = "|".join(map(re.escape, names))
        return Dialect(start=re.compile(rf"\[ RUN      \] (?P<name>{given})$"), in_files=True)

    def collect(self, names: list[str], scratch: Path) -> list[Result]:
        if (root := read_report(scratch)) is None:
            return []
        cases = [(group.get("name"), case) for group in root.iter("testsuite") for case in group.findall("testcase")]
        # What a set-up or a teardown reports is a case with no name: in its test suite, or in one that has no test.
        tested = {group for group, case in cases if case.get("name")}
        around = [(group, case) for group, case in cases if not case.get("name")]
        return [
            _result(name, case, [each for owner, each in around if owner == group or owner not in tested])
            for group, case in cases
            if (name := f"{group}.{case.get('name')}") in names and case.get("status")  # a mere list has none
        ]


def _result(name: str, case: ElementTree.Element, around: list[ElementTree.Element]) -> Result:
    outside, skips = _notes("failure", around), _notes("skipped", [case, *around])
    status: Status = "Pass"
    reason, output = "", ""
    if failures := joined(_notes("failure", [case]), outside):
        status, output = "Fail", failures
        reason = "a set-up or a teardown outside the test failed" if outside else ""
    elif case.get("status") == "notrun":
        status, reason = "Skip", "disabled"
    elif skips or case.get("result") == "skipped":
        status, output = "Skip", skips
    elif case.get("timestamp", "").startswith(_NEVER):
        status, reason = "Skip", "it never started, as after GTEST_SKIP in the global set-up"
    return Result(name=name, status=status, seconds=seconds_of(case), reason=reason, output=excerpt(output))


def _notes(tag: str, cases: list[ElementTree.Element]) -> str:
    return joined(*((note.text or note.get("message", "")).strip() for case in cases for note in case.findall(tag)))
