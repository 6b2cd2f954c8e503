"""The launcher of one test of ctest. All launchers of one ctest add to one run."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.api.building import write_exports
from harness.api.running import Notify, RunOptions, asked_in, open_kit
from harness.errors import HarnessError
from harness.guest.protocol.tests import Result
from harness.recipe.tree import own_logs
from harness.runs.catalog import open_run
from harness.runs.environment import Environment
from harness.runs.hosted import COMMAND, begun, finished, top_of
from harness.runs.run import Run
from harness.store.cache import Cache
from harness.store.files import write_atomic
from harness.store.records import TestRecord
from harness.suites.hosted.asked import Asked
from harness.suites.hosted.bench import Bench, notes_on
from harness.suites.hosted.drivers import one_driver
from harness.suites.hosted.launched import Ancestor, notes_on_unwatched, status_in_ctest, tests_with
from harness.suites.hosted.marked import Listener
from harness.suites.hosted.of_ctest import Test
from harness.suites.hosted.program import Program, name_of
from harness.suites.hosted.verdict import Outcome, Verdicts

_UNFINISHED = "it was ended before it had a result, as ctest does at a test's time limit"
_MOST_OUTPUT = 64 << 20


class Launched(NamedTuple):
    test: TestRecord
    code: int | None  # the program's own exit status; None where that would hide the verdict from ctest


class _Shared(msgspec.Struct):
    """Among the launchers of one ctest, while it runs."""

    folder: str
    since: float
    tests: list[Test]
    outcome: Outcome | None = None
    starts: dict[str, int] = {}

    def name_for(self, name: str, tests: list[Test]) -> str:
        """A result takes the place of the one before only where ctest surely repeats a test."""
        if len(tests) == 1 and sum(test.name == name for test in self.tests) == 1:
            return name
        self.starts[name] = turn = self.starts.get(name, 0) + 1
        return f"{name} ({turn})" if turn > 1 else name


class _Test(Program):
    """Its result is what ctest will make of it. Of tests that cannot be told apart, one that would pass counts."""

    suite = runner = "ctest"

    def __init__(self, bench: Bench, argv: list[str], name: str, tests: list[Test]) -> None:
        super().__init__(bench, argv, (1, 2), name)
        self._tests, self._text = tests or [Test(self.name, argv, {})], bytearray()
        self.cpu.update([self.name] if all(test.cpu for test in self._tests) else [])
        self.code: int | None = None

    def printed(self, line: str) -> None:
        if len(self._text) < _MOST_OUTPUT:
            self._text += f"{line}\n".encode()

    def as_result(self, code: int | None, listener: Listener) -> int | None:
        self.code = code if self._is_first else self.code
        text, self._text = self._text.decode(), bytearray()
        if code is None or code < 0:
            return code
        statuses = {status_in_ctest(test, code, text) for test in self._tests}
        status = min(statuses, key=("Pass", "Fail", "Skip").index)
        listener.tracker.close(self.name, status, f"exit status {code}")
        return 0


def launch(
    argv: list[str], ctest: Ancestor, given: RunOptions, logs: Path | None, environment: Environment, notify: Notify
) -> Launched:
    top = top_of(Path(ctest.cached("CMAKE_HOME_DIRECTORY") or ctest.folder))
    asked, kit = asked_in(top, given), open_kit(environment, notify)
    logs = logs or own_logs(top)

    def add(outcome: Outcome) -> None:
        with _shared(kit.cache, ctest, asked, logs) as shared:
            shared.outcome = Outcome.of([shared.outcome, outcome]) if shared.outcome else outcome
            run, notes = Run.read(Path(shared.folder)), [*notes_on(os.environ), *notes_on_unwatched(shared.tests)]
            write_exports(finished(run, top, _Test.suite, [shared.outcome], since=shared.since, notes=notes))

    with _shared(kit.cache, ctest, asked, logs) as shared:
        tests = tests_with(argv, shared.tests)
        name = shared.name_for(" or ".join(test.name for test in tests) or name_of(argv), tests)
    with kit.cache.scratch() as scratch:
        program = _Test(Bench(kit, asked, one_driver(asked.selection), scratch), argv, name, tests)
        verdicts, started = Verdicts(program), time.monotonic()
        add(verdicts.outcome([Result(name=program.name, status="Timeout", reason=_UNFINISHED)], {}))
        try:
            results = program.first()
        except HarnessError as error:
            add(verdicts.outcome([Result(name=name, status="Fail", reason=error.message)], {}))
            raise
        add(outcome := verdicts.outcome(results, verdicts.examine(results), time.monotonic() - started))
    (test,), own = outcome.tests, results[0].status
    # A failure is left to ctest only if that is sure to see one.
    hidden = not test.green and (own in ("Pass", "Skip") or (own == "Fail" and len(tests) != 1))
    return Launched(test, None if hidden else program.code)


@contextmanager
def _shared(cache: Cache, ctest: Ancestor, asked: Asked, logs: Path) -> Iterator[_Shared]:
    """For one launcher at a time. What the block changes is kept."""
    path = cache.mutable("launchers", "ctest") / f"{ctest.process}-{ctest.started}"
    with cache.lock("launchers", path.name):
        if path.exists():
            shared = msgspec.json.decode(path.read_bytes(), type=_Shared)
        else:
            for old in path.parent.glob("[0-9]*"):
                if not os.path.exists(f"/proc/{old.name.partition('-')[0]}"):
                    old.unlink(missing_ok=True)
            with cache.scratch() as scratch, open_run(logs.absolute(), COMMAND) as run:
                shared = _Shared(str(begun(run, asked).folder), time.time(), ctest.tests(scratch))
        yield shared
        write_atomic(path, msgspec.json.encode(shared))
