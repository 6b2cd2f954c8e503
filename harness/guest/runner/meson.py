"""The meson runner. Each test has a `meson test` of its own, and its result comes from Meson's JSON log."""

import argparse
import functools
import glob
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from ..protocol.tests import FAILED, Listed, Result, Status
from ..protocol.wire import Refusal
from .base import Runner
from .dialects import Dialect
from .ending import ending
from .excerpt import excerpt, joined

_USUAL_TIMEOUT = 30  # Meson's, of a test that sets none
_STATUSES: dict[str, Status] = {"OK": "Pass", "SKIP": "Skip", "EXPECTEDFAIL": "ExpectedFail"}
_SANITIZER = "halt_on_error=1:abort_on_error=1:print_summary=1"  # Meson sets this only where nothing else is set


@dataclass(frozen=True)
class _Test:
    name: str
    suites: tuple[str, ...]  # each is PROJECT:SUITE, or PROJECT alone
    timeout: float
    parallel: bool

    @property
    def words(self) -> set[str]:
        return {word for suite in self.suites for word in suite.split(":")}


class _Options(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"its `args`: {message}")


class Meson(Runner):
    alone = True
    failure_codes = (1,)
    start_seconds = 60.0
    dialect = Dialect(start=re.compile(r"^ *\d+/\d+ .* RUNNING$"), in_files=True, own_processes=True)
    chatter = re.compile(r"^>>> |^[-― ]*✀[-― ]*$|^-{8,} output -{8,}")

    def cases(self) -> Listed:
        """Meson says which tests the arguments and the set-up choose, but only in lines that are meant for people."""
        options, rest = self._options
        choice = [f"--suite={each}" for each in options.suite] + [f"--no-suite={each}" for each in options.no_suite]
        if not self._tests:
            return Listed(())
        chosen = {name for line in self.capture([*_COMMAND, *choice, *rest, "--list"]) for name in self._meant(line)}
        names = tuple(name for name in self._tests if name in chosen)
        return Listed(names, tuple(name for name in names if not self._tests[name].parallel))

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        test = self._tests[names[0]]
        others = {suite for other in self._tests.values() if other.name == test.name for suite in other.suites}
        choice = [f"--suite={min(test.suites, key=lambda suite: self._sharing(test.name, suite))}"]
        choice += [f"--no-suite={suite}" for suite in sorted(others - {*test.suites}) if ":" in suite]
        # The harness keeps the time limit, so that it can look at a test that hangs before the test is killed.
        flags = ["--verbose", "--num-processes=1", "--timeout-multiplier=0", f"--logbase={scratch}/log"]
        return [*_COMMAND, *self._options[1], *flags, *choice, f"*:{glob.escape(test.name)}"]

    def variables(self, scratch: Path) -> dict[str, str]:
        env = {"MALLOC_PERTURB_": "165", **super().variables(scratch)}  # left alone, Meson draws a number for each run
        return env | {"ASAN_OPTIONS": f"{_SANITIZER}:{env.get('ASAN_OPTIONS', '')}".rstrip(":")}

    def limit(self, names: list[str]) -> float:
        own, factor = self._tests[names[0]].timeout, self._options[0].timeout_multiplier
        return own * factor if own != _USUAL_TIMEOUT and own > 0 and factor > 0 else self.plan.timeout

    def collect(self, names: list[str], scratch: Path) -> list[Result]:
        try:
            lines = [line for log in scratch.glob("log*.json") for line in log.read_bytes().splitlines()]
            results = [_result(names[0], json.loads(line)) for line in lines]
        except (ValueError, KeyError):
            return []  # Meson was stopped, and the test has no result
        return sorted(results, key=lambda each: (each.status in FAILED, each.status != "Skip"))[-1:]  # of --repeat

    def _sharing(self, name: str, suite: str) -> int:
        return sum(other.name == name and suite in other.suites for other in self._tests.values())

    def _meant(self, line: str) -> list[str]:
        """The line ends with a test's name. Before it stand its project and suites, if the build has several."""
        fitting = {}
        for name, test in self._tests.items():
            before = line.removesuffix(test.name)
            if line.endswith(test.name) and (not before or before.endswith((" / ", ":"))):
                words = set(re.split(r" [-/] |[:+]", before))
                fitting[name] = (len(test.name), -len(words ^ test.words))
        return [name for name, fit in fitting.items() if fit == max(fitting.values())]

    @property
    def _tests(self) -> dict[str, _Test]:
        return self.once(self._read_tests)

    def _read_tests(self) -> dict[str, _Test]:
        """By the harness's names: a test's own, with its suites in front where that is not enough."""
        try:
            found = json.loads(Path(self.plan.cwd, "meson-info/intro-tests.json").read_bytes())
        except (OSError, ValueError):
            raise Refusal(f"{self.plan.cwd} is no build folder of Meson: add `uses: meson`, or set `workdir`") from None
        tests = [_Test(each["name"], tuple(each["suite"]), each["timeout"] or 0, each["is_parallel"]) for each in found]
        counts = Counter(test.name for test in tests)
        return {f"{'+'.join(test.suites)}/{test.name}" if counts[test.name] > 1 else test.name: test for test in tests}

    @functools.cached_property
    def _options(self) -> tuple[argparse.Namespace, list[str]]:
        """Those of `args` that the runner acts on itself, and the words for Meson."""
        parser = _Options(add_help=False, allow_abbrev=False)
        parser.add_argument("--suite", action="append", default=[])
        parser.add_argument("--no-suite", action="append", default=[])
        parser.add_argument("-t", "--timeout-multiplier", type=float, default=1.0)
        parser.add_argument("-j", "--num-processes")
        parser.add_argument("-q", "--quiet", action="store_true")
        passed = ("setup", "wrapper", "test-args", "repeat", "maxfail", "max-lines")
        for name in passed:
            parser.add_argument(f"--{name}", dest=name)
        options, rest = parser.parse_known_args(self.plan.args)
        for word in rest:
            if not word.startswith("-") or word in ("--benchmark", "--list", "--gdb", "--interactive", "-i"):
                raise Refusal(f'"{word}" cannot be among its `args`; choose tests with --suite, `full` or -k')
        return options, [*rest, *(f"--{name}={value}" for name in passed if (value := getattr(options, name)))]


_COMMAND = ("meson", "test", "--no-rebuild")


def _result(name: str, entry: dict[str, Any]) -> Result:
    word, (status, reason) = entry["result"], ending(entry["returncode"] or 0, 0)
    if word in _STATUSES:
        status, reason = _STATUSES[word], "it failed, as `should_fail` says" if word == "EXPECTEDFAIL" else ""
    elif word == "UNEXPECTEDPASS":
        status, reason = "Fail", "it passed, though it is marked to fail"
    elif status == "Pass":
        status, reason = "Fail", f"Meson's result is {word}"
    output = "" if status == "Pass" else excerpt(joined(*(entry.get(key, "").strip() for key in ("stdout", "stderr"))))
    return Result(name=name, status=status, seconds=entry["duration"] or 0.0, reason=reason, output=output)
