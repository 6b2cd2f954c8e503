"""The pytest plugin at work. Each process judges its own tests, and the first of them keeps the run."""

import ctypes
import os
import sys
import time
from collections.abc import Generator
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import msgspec
import pytest

from harness.api.building import write_exports
from harness.api.running import RunOptions, asked_in, kit_of_run
from harness.errors import HarnessError, as_harness_error
from harness.guest.protocol.checks import Seen
from harness.guest.protocol.tests import CHANNEL, Result, Status
from harness.guest.protocol.witness import InstanceMade
from harness.guest.runner.excerpt import excerpt
from harness.guest.runner.pytest_marks import Marks, outcome
from harness.recipe.yaml_loader import shown
from harness.runs.catalog import open_run
from harness.runs.environment import Environment
from harness.runs.hosted import COMMAND, begun, finished, logs_for, top_of
from harness.runs.run import Run
from harness.suites.hosted.bench import Bench, notes_on
from harness.suites.hosted.drivers import one_driver
from harness.suites.hosted.marked import Listener
from harness.suites.hosted.nesting import is_followed
from harness.suites.hosted.of_pytest import PyTest
from harness.suites.hosted.verdict import Outcome, Verdicts
from harness.suites.lines import account, tally

_KEEPER = "HARNESS_PYTEST_KEEPER"  # the id of the process that keeps the run
_OUTSIDE = "(outside the tests)"


def start(config: pytest.Config, given: dict[str, Any]) -> None:
    is_worker = "PYTEST_XDIST_WORKER" in os.environ and os.environ.get(_KEEPER) == str(os.getppid())
    logs, offline, _ = given.pop("logs", None), given.pop("offline", False), given.pop("on", None)
    stack = ExitStack()
    config.add_cleanup(stack.close)
    try:
        if not is_worker and is_followed():
            return
        top, notes = top_of(config.rootpath), notes_on(os.environ)
        asked = asked_in(top, cast(RunOptions, given))
        opening = kit_of_run(Environment(offline=offline), lambda text: print(f"harness: {text}", file=sys.stderr))
        kit = stack.enter_context(opening)
        bench = Bench(kit, asked, one_driver(asked.selection), stack.enter_context(kit.cache.scratch()))
        prover = _Prover(config, bench, stack)
        config.pluginmanager.register(prover)
        if not is_worker:
            opened = stack.enter_context(open_run(Path(logs).absolute() if logs else logs_for(top), COMMAND))
            config.pluginmanager.register(_Keeper(begun(opened, asked), top, prover, notes))
            os.environ[_KEEPER] = str(os.getpid())
    except (HarnessError, OSError) as error:
        raise pytest.UsageError(f"harness: {as_harness_error(error)}") from None


def _set_variables(env: dict[str, str]) -> None:
    for name in os.environ.keys() - env.keys():
        del os.environ[name]
    os.environ.update(env)


class _Prover(Marks):
    """Judges each step of a test as it ends, and turns its report red if the harness's verdict is."""

    def __init__(self, config: pytest.Config, bench: Bench, stack: ExitStack) -> None:
        env = bench.new_place()[1]
        super().__init__(env[CHANNEL])
        Path(env[CHANNEL]).touch()
        stack.callback(_set_variables, dict(os.environ))
        _set_variables(env)
        if bench.loader:  # this process has read its LD_LIBRARY_PATH already
            ctypes.CDLL(str(bench.loader / "libvulkan.so.1"))
        self._config, self._program = config, PyTest(bench, [], None)
        self._program.done_first()
        self._listener = Listener(env, self._program.cpu)
        self._verdicts = Verdicts(self._program, "--harness-")
        self._examined: dict[str, Seen] = {}
        self._is_red = False  # whether pytest counts the running test as failed

    def reported(self, item: pytest.Item, report: pytest.TestReport) -> None:
        self._is_red = report.failed or (self._is_red and report.when != "setup")
        if report.when == "setup":
            self._examined = {}
            return
        self._listener.catch_up(Path(self._channel))
        tracker = self._listener.tracker
        if report.when == "call":
            result = tracker.span.as_evidence(Result(name=item.nodeid, status=self.own_outcome()[0]), marked=True)
            self._program.argv = self._command_for(item)
            result = self._of_this_process(result)
            with chdir(self._config.invocation_params.dir):  # a fixture may have left it
                self._examined = self._verdicts.examine([result])
        else:
            result = self._of_this_process(tracker.results[-1])
            tracker.results.clear()
        judged = self._verdicts.outcome([result], self._examined, result.seconds)
        (test,) = judged.tests
        text = f"{test.status} on {test.driver}: {account(test)}"
        if not test.green and not self._is_red:
            report.outcome, report.longrepr, self._is_red = "failed", text, True
            vars(report).pop("wasxfail", None)
        elif report.failed and report.when == "call" and (test.findings or test.unchecked or result.misuses):
            report.sections.append(("harness", text))
        if report.when == "teardown":  # xdist carries it to the keeper
            vars(report)["harness_outcome"] = msgspec.json.encode(judged).decode()

    def plain(self, name: str, status: Status, text: str) -> Outcome:
        """For what pytest reports of something that did not run here."""
        return self._verdicts.outcome([Result(name=name, status=status, reason=excerpt(text))], {})

    def outside(self) -> Outcome:
        """With a test that fails, if the process misused Vulkan or a check found a fault while no test ran."""
        self._listener.catch_up(Path(self._channel))
        (tracker := self._listener.tracker).leave_span()
        result = self._of_this_process(tracker.outside.as_evidence(Result(name=_OUTSIDE, status="Skip"), marked=True))
        judged = self._verdicts.outcome([result], {})
        return msgspec.structs.replace(judged, tests=tuple(test for test in judged.tests if not test.green))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_sessionfinish(self) -> Generator[None, None, None]:
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output["harness"] = msgspec.json.encode(self.outside()).decode()
        yield

    def _of_this_process(self, result: Result) -> Result:
        tracker = self._listener.tracker
        validated = tracker.instances == {InstanceMade(validated=True)}
        return replace(result, loaded=bool(tracker.instances), validated=validated, layers=tuple(tracker.layers))

    def _command_for(self, item: pytest.Item) -> list[str]:
        """For second runs: pytest's own command, with the test's file in place of the others."""
        config = self._config
        words = getattr(config, "workerinput", {}).get("harness_arguments", config.invocation_params.args)
        flags = [str(word) for word in words if word not in (*config.option.file_or_dir, "--")]
        return [sys.executable, "-m", "pytest", *flags, f"--rootdir={config.rootpath}", str(item.path)]


class _Keeper:
    def __init__(self, run: Run, top: Path, prover: _Prover, notes: list[str]) -> None:
        self._run, self._top, self._prover, self._notes = run, top, prover, notes
        self._since, self._parts = time.time(), list[Outcome]()
        self._running: set[str] = set()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["harness_arguments"] = list(map(str, node.config.invocation_params.args))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if text := getattr(node, "workeroutput", {}).get("harness"):
            self._parts.append(msgspec.json.decode(text, type=Outcome))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._parts.append(self._prover.plain(report.nodeid or "collection", *outcome(report)))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._running.add(nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if text := vars(report).pop("harness_outcome", None):
            self._running.discard(report.nodeid)
            self._parts.append(msgspec.json.decode(text, type=Outcome))
        elif report.when not in ("setup", "call", "teardown"):  # xdist's word of a worker that died
            self._parts.append(self._prover.plain(report.nodeid, "Crash", report.longreprtext))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        for name in () if exitstatus else sorted(self._running):
            self._parts.append(self._prover.plain(name, "Missing", "the session ended during it"))
        whole = Outcome.of([*self._parts, self._prover.outside()])
        if exitstatus and all(test.green for test in whole.tests):
            error = f"pytest ended with exit status {int(exitstatus)}"
            whole = msgspec.structs.replace(whole, suite=msgspec.structs.replace(whole.suite, error=error))
        stopped = KeyboardInterrupt() if exitstatus == pytest.ExitCode.INTERRUPTED and not session.testsfailed else None
        self._run = finished(
            self._run, self._top, PyTest.suite, [whole], since=self._since, notes=self._notes, ended_by=stopped
        )
        write_exports(self._run)
        if self._run.record.exit_code and not exitstatus:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for port in self._run.record.ports:
            terminalreporter.section("harness", red=not port.green)
            lines = [f"{test.status}: {test.name}\n{account(test)}" for test in port.tests if test.name == _OUTSIDE]
            lines += [f"{suite.driver}: {suite.error or tally(port.tests)}" for suite in port.suites]
            for line in (*lines, *self._notes, f"record in {shown(self._run.folder)}"):
                terminalreporter.write_line(line)
