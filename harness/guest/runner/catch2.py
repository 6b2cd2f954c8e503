"""The runner of Catch2, versions 2 and 3. Each test case has a process, and its result comes from the XML reporter."""

import functools
import itertools
import re
import signal
from pathlib import Path
from xml.etree import ElementTree

from ..protocol.tests import Listed, Result, Status
from .excerpt import excerpt, joined
from .framework import REPORT, Framework, described, read_report

_KILLED = (signal.SIGILL, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGKILL, signal.SIGSEGV)


class Catch2(Framework):
    title = "Catch2"
    alone = True
    failure_codes = frozenset(range(1, 256)) - {128 + number for number in _KILLED}  # most versions count the failures

    def cases(self) -> Listed:
        if self._version >= 3:
            root = self.listing(lambda path: ["--list-tests", "--reporter=xml", f"--out={path}"])
            return Listed(tuple(case.findtext("Name", "") for case in root.iter("TestCase")))
        # The exit status is the number of tests, and a name that starts with # is in quotes.
        lines = self.capture(self.command(["--list-test-names-only"]), counts=True)
        return Listed(tuple(line[1:-1] if line.startswith('"#') else line for line in lines if line))

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        # Tags and wildcards have chosen the list. Here a comma among them would add tests to the one that is named.
        args = [word for before, word in itertools.pairwise(("", *self.plan.args)) if not _is_filter(before, word)]
        name = re.sub(r'^.|[][\\,~"]', r"\\\g<0>", names[0])
        return self.command([name, "--reporter=xml", f"--out={scratch / REPORT}", "--durations=yes"], args)

    def collect(self, names: list[str], scratch: Path) -> list[Result]:
        """A crash gives no result here, so that it is told by the exit status."""
        root = read_report(scratch)
        if root is None or root.find(".//FatalErrorCondition") is not None:
            return []
        return [_result(names[0], case) for case in root.iter("TestCase") if case.get("name") == names[0].strip()]

    def explains(self, code: int | None, results: list[Result]) -> bool:
        return code == 4 and [result.status for result in results] == ["Skip"]  # it says that all tests skipped

    @functools.cached_property
    def _version(self) -> int:
        said = "\n".join(self.capture(self.command(["--libidentify"])))
        if not (found := re.search(r"^framework: +Catch.*\nversion: +(\d+)", said, re.MULTILINE)):
            raise self.not_its_program()
        return int(found[1])


def _is_filter(before: str, word: str) -> bool:
    """Names with a comma between them are one too, unless they may be the value of an option."""
    may_be_option = word.startswith("-") or (before.startswith("-") and "=" not in before)
    return word.startswith(("[", "~", "*", '"')) or ("," in word and not may_be_option)


def _result(name: str, case: ElementTree.Element) -> Result:
    verdict = next(case.iter("OverallResult"), ElementTree.Element("none"))
    failed = [note for note in case.iter() if note.tag == "Failure" or note.get("success") == "false"]
    thrown = [note for parent in (case, *case.iter("Section")) for note in parent.findall("Exception")]
    notes = [note for note in (*case.iter("Info"), *failed, *thrown) if not note.tag.startswith("Overall")]
    status: Status = "Pass"
    reason = ""
    if verdict.get("success") != "true":
        status = "Fail"
        reason = (
            "it passed, though it is marked to fail" if not notes and "[!shouldfail]" in case.get("tags", "") else ""
        )
    elif verdict.get("skips", "0") != "0" and not _passed_a_section(case):
        status, notes = "Skip", list(case.iter("Skip"))
    elif (failed or thrown) and re.search(r"\[!(?:should|may)fail\]", case.get("tags", "")):
        status = "ExpectedFail"
    printed = (verdict.findtext(stream, "").strip() for stream in ("StdOut", "StdErr"))
    output = "" if status == "Pass" else excerpt(joined(*map(described, notes), *printed))
    seconds = float(verdict.get("durationInSeconds", 0))
    return Result(name=name, status=status, seconds=seconds, reason=reason, output=output)


def _passed_a_section(case: ElementTree.Element) -> bool:
    """Such a case is no skip, or its other sections would need no proof."""
    sections = case.iter("OverallResults")
    return any(each.get("skipped") == "false" and each.get("successes", "0") != "0" for each in sections)
