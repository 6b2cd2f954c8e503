"""The ctest runner. It lists from ctest's JSON, and takes results from ctest's JUnit XML."""

import functools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ..protocol.tests import Listed, Result, Status
from ..protocol.wire import Refusal
from .base import Runner
from .dialects import Dialect
from .excerpt import excerpt
from .junit import seconds_of

# ctest honours these only among the tests of one process.
_LINKS = {"RUN_SERIAL", "RESOURCE_LOCK", "DEPENDS", "FIXTURES_SETUP", "FIXTURES_REQUIRED", "FIXTURES_CLEANUP"}
# How the report's word for a failure starts, if a signal ended the test.
_SIGNALS = ("SEGFAULT", "ILLEGAL", "INTERRUPT", "NUMERICAL", "OTHER_FAULT", "Bus error", "Subprocess", "SIG")
_LONGEST_PATTERN = 8000  # CMake compiles a regular expression into 32 KiB
# These mix the tests' output with ctest's own lines, or take those away. The report holds that output anyway.
_CONSOLE_FLAGS = ("--output-on-failure", "--progress")
_CONSOLE_VARIABLES = ("CTEST_OUTPUT_ON_FAILURE", "CTEST_PROGRESS_OUTPUT")
_GRACE_SECONDS = 10.0  # ctest keeps the time limit itself, so that it lives to write its report


class CTest(Runner):
    # Tests run one at a time and their output goes to the report, so these lines tell whose a use of Vulkan is.
    dialect = Dialect(start=re.compile(r"^ +Start +\d+: (?P<name>.+)"), in_files=True, own_processes=True)
    failure_codes = (8,)

    def cases(self) -> Listed:
        linked = set()
        for name, properties in self.once(self._tests):
            if _LINKS & properties.keys():
                linked |= {name, *properties.get("DEPENDS", ())}
        return Listed(tuple(name for name, _ in self.once(self._tests)), tuple(sorted(linked)))

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        choice = ["-R", pattern := pattern_for(names)]
        if len(pattern) > _LONGEST_PATTERN:  # before 3.29 ctest has no --tests-from-file, and passes over that flag
            given = set(names)
            places = [str(place) for place, name in enumerate(self.once(self._in_order), 1) if name in given]
            (scratch / "places").write_text(f"0,0,0,{','.join(places)}\n", encoding="utf-8")
            choice = ["-I", str(scratch / "places")]
        limit = ["--timeout", f"{self.plan.timeout:f}"]
        return [*self._command, *choice, *limit, "-j1", "--output-junit", str(scratch / "junit.xml")]

    def variables(self, scratch: Path) -> dict[str, str]:
        return {name: value for name, value in super().variables(scratch).items() if name not in _CONSOLE_VARIABLES}

    def limit(self, names: list[str]) -> float:
        return self.plan.timeout + _GRACE_SECONDS

    def rival_limit(self, name: str) -> float | None:
        return self.once(self._timeouts).get(name) or self.plan.timeout

    def collect(self, names: list[str], scratch: Path) -> list[Result]:
        return read_report(scratch / "junit.xml")

    def _tests(self, *flags: str) -> list[tuple[str, dict[str, Any]]]:
        """Each with its properties."""
        lines = self.capture([*self._command, *flags, "--show-only=json-v1"])
        try:
            tests = json.loads("\n".join(lines[lines.index("{") :]))["tests"] if "{" in lines else []
        except (ValueError, KeyError) as error:
            raise Refusal(f"ctest's list of tests cannot be read: {error}") from None
        return [(test["name"], {item["name"]: item["value"] for item in test.get("properties", ())}) for test in tests]

    def _in_order(self) -> list[str]:
        """As -I counts them: those that the arguments choose, without the fixtures that ctest adds."""
        return [name for name, _ in self._tests("-FA", ".*")]

    def _timeouts(self) -> dict[str, float]:
        return {name: properties.get("TIMEOUT", 0) for name, properties in self.once(self._tests)}

    @functools.cached_property
    def _command(self) -> list[str]:
        """Without a configuration, ctest leaves out the tests that name theirs. One among `args` overrides this."""
        here, args = Path(self.plan.cwd), [word for word in self.plan.args if word not in _CONSOLE_FLAGS]
        for folder in (here, *here.parents, Path(self.plan.env["BUILDDIR"])):
            if (cache := folder / "CMakeCache.txt").is_file():
                if found := re.search(r"^CMAKE_BUILD_TYPE:\w+=(.+)", cache.read_text("utf-8", "replace"), re.MULTILINE):
                    return ["ctest", "-C", found[1], *args]
                break
        return ["ctest", *args]


def read_report(path: Path) -> list[Result]:
    try:
        return [_result(case) for case in ElementTree.parse(path).iter("testcase")]
    except (OSError, ElementTree.ParseError):
        return []  # ctest was stopped, and its tests have no result


def pattern_for(names: Iterable[str]) -> str:
    """For -R."""
    return "^({})$".format("|".join(re.sub(r"[][\\^$.|?*+()]", r"\\\g<0>", name) for name in names))


def _result(case: ElementTree.Element) -> Result:
    note = next((child for child in case if child.tag in ("failure", "skipped")), None)
    word = "" if note is None else note.get("message", "")
    status = _status(case.get("status", ""), word)
    output = "" if status == "Pass" else excerpt(case.findtext("system-out", ""))
    reason = "" if status == "Skip" and output else word
    return Result(name=case.get("name", ""), status=status, seconds=seconds_of(case), reason=reason, output=output)


def _status(state: str, word: str) -> Status:
    if state == "run":
        return "Pass"
    # A test whose program or fixture is missing is "notrun" too, and ctest counts it as failed.
    if state == "disabled" or (state == "notrun" and word.startswith("SKIP_")):
        return "Skip"
    return "Timeout" if word == "Timeout" else "Crash" if word.startswith(_SIGNALS) else "Fail"
