"""A command that is ctest, with a result for each of its tests. They run in turn, which tells their work apart."""

import itertools
import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from harness.guest.protocol.stacks import Snapshot
from harness.guest.protocol.tests import CHANNEL, Batch, Result
from harness.guest.runner import ctest
from harness.guest.runner.channel import Channel
from harness.guest.runner.ending import Rules, conclude, unlisted_results
from harness.guest.runner.tracker import EVENTS
from harness.suites.hosted.marked import Listener
from harness.suites.hosted.process import Stream, follow, show
from harness.suites.hosted.program import Program

CPU_LABEL = "harness_cpu"
_REPORT = "--output-junit"
_START = re.compile(r" +Start +(\d+): (.+)")
_QUIET = ("-Q", "--quiet")
_AT_ONCE = 50  # names in one pattern, which CMake compiles into 32 KiB


class Test(NamedTuple):
    name: str
    command: list[str]
    properties: dict[str, Any]

    @property
    def cpu(self) -> bool:
        return CPU_LABEL in self.properties.get("LABELS", ())


def list_tests(argv: Sequence[str], env: Mapping[str, str], cwd: Path | None = None) -> list[Test]:
    """Those that this command of ctest would run. None, if it cannot say."""
    with suppress(OSError, ValueError, KeyError):
        argv = [*argv, "--show-only=json-v1"]
        said = subprocess.run(argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True).stdout
        return [
            Test(each["name"], each.get("command", []), {p["name"]: p["value"] for p in each.get("properties", ())})
            for each in json.loads(said[said.index(b"{\n") :])["tests"]
        ]
    return []


class _Namesakes:
    """Tests of different folders may have one name. Each has a name of its own while its proof is gathered."""

    def __init__(self) -> None:
        self._given: dict[str, dict[int, str]] = {}  # by the name and the number of a test

    def line(self, line: str) -> str:
        if not (found := _START.fullmatch(line.rstrip())):
            return line
        number, name = int(found[1]), found[2].strip()
        given = self._given.setdefault(name, {})
        return line[: found.start(2)] + given.setdefault(number, f"{name} (test {number})" if given else name)

    def apart(self, reported: Sequence[Result]) -> list[Result]:
        """ctest's report is in the order of the tests' numbers."""
        turns = {name: (own for _, own in sorted(given.items())) for name, given in self._given.items()}
        return [replace(each, name=next(turns.get(each.name, iter(())), each.name)) for each in reported]

    def together(self, results: Sequence[Result]) -> list[Result]:
        names = {own: name for name, given in self._given.items() for own in given.values()}
        return [replace(each, name=names.get(each.name, each.name)) for each in results]


class CTest(Program):
    suite = runner = "ctest"

    def batches(self, first: Sequence[Result]) -> list[Batch]:
        return [Batch(tuple(dict.fromkeys(result.name for result in first if not result.of_process)))]

    def _run(self, names: list[str], folder: Path, env: dict[str, str]) -> list[Result]:
        env.pop("CTEST_PROGRESS_OUTPUT", None)  # it and these flags would take away the line with which a test starts
        argv = [word for word in self.argv if word not in ("--progress", *_QUIET)]
        if not names:
            tests = list_tests(argv, env)
            self.cpu.update({test.name for test in tests} - {test.name for test in tests if not test.cpu})
            return self._run_once(argv, folder, env)
        parts = (names[at : at + _AT_ONCE] for at in range(0, len(names), _AT_ONCE))
        return [each for part in parts for each in self._run_once([*argv, "-R", ctest.pattern_for(part)], folder, env)]

    def _run_once(self, argv: list[str], folder: Path, env: dict[str, str]) -> list[Result]:
        """The channel is also ctest's output, so that the events arrive in order with its lines."""
        listener, report = Listener(env, self.cpu, ctest.CTest.dialect), folder / "junit.xml"
        report.unlink(missing_ok=True)
        namesakes, shown = _Namesakes(), self._shown[0] if self._shown and set(self.argv).isdisjoint(_QUIET) else None

        def text(line: str) -> None:
            show(shown, f"{line}\n".encode())
            self.printed(line)
            listener.tracker.line(namesakes.line(line))

        channel, timeout = Channel((*EVENTS, Snapshot), listener.hear, text), self.bench.asked.timeout
        with ExitStack() as stack:
            os.mkfifo(env[CHANNEL])
            stack.callback(os.unlink, env[CHANNEL])
            stack.callback(os.close, both := os.open(env[CHANNEL], os.O_RDWR))
            words, streams = [*argv, "-j1", _REPORT, str(report)], [Stream(both, both, channel)]
            code = follow(words, env, streams, stdin=self._stdin, timeout=timeout, on_hang=listener.stacks.look)
        channel.close()
        if self._is_first and report.exists() and (wanted := flag_value(_REPORT, argv)):  # as ctest would place it
            (target := Path(flag_value("--test-dir", argv) or ".", wanted)).parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(report.read_bytes())
        listener.tracker.add_from_files(namesakes.apart(ctest.read_report(report)))
        codes = ctest.CTest.failure_codes
        rules = Rules(suite=self.name, timeout=timeout or 0, failure_codes=codes, codes_are_the_recipes=False)
        ended = listener.stacks.given_to(conclude(listener.tracker, code, [], rules), "")
        return namesakes.together(unlisted_results(ended))


def flag_value(flag: str, argv: list[str]) -> str | None:
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith(f"{flag}=") else [word])]
    return next((value for name, value in itertools.pairwise(words) if name == flag), None)
