"""Runs inside pytest, and tells the runner on the channel which tests there are and what became of each."""

import faulthandler
import importlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

import pytest

from ..protocol.tests import Ended, Listed, Started, Status, tell
from ..protocol.wire import Refused, read_request
from .excerpt import excerpt
from .pytest_marks import ORDER, alone, outcome
from .pytest_runner import STACK_FILE, STACK_SIGNAL, Request


def wrong_import(modules: Iterable[str], prefix: str) -> str:
    for name in modules:
        try:
            module = importlib.import_module(name)
        except Exception as error:
            return f"{name} cannot be imported: {error}"
        places = [module.__file__] if getattr(module, "__file__", None) else list(getattr(module, "__path__", ()))
        if not places or not all(Path(str(place)).resolve().is_relative_to(prefix) for place in places):
            return (
                f"{name} was imported from {places[0] if places else 'Python itself'}, not from the package in {prefix}"
            )
    return ""


class Plugin:
    def __init__(self, request: Request) -> None:
        self._wanted = None if request.names is None else set(request.names)
        self._imports = request.imports
        self._prefix = os.environ["PREFIX"]
        self._uncollected: list[str] = []
        self._reports: list[pytest.TestReport] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        """xdist's workers would collect without this plugin, and mix the evidence of their tests."""
        alone(config)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if self._wanted is None and isinstance(collector, pytest.File):
            tell(Started(collector.nodeid))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """A file that cannot be collected, or skips itself, is a test of its own."""
        if not report.passed:
            name = report.nodeid or "collection"
            self._uncollected.append(name)
            if name in (self._wanted or ()):
                tell(Started(name))
                _end(name, *outcome(report))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        session.testsfailed = 0  # collection errors are results already, of the one process that was asked for them
        if self._wanted is not None:
            items[:] = [item for item in items if item.nodeid in self._wanted]
        elif wrong := wrong_import(self._imports, self._prefix):
            tell(Refused(wrong))
        else:
            tell(Listed((*self._uncollected, *(item.nodeid for item in items))))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._reports = []
        tell(Started(nodeid))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed or not hasattr(report, "context"):  # a subtest, which has one, counts only if it fails
            self._reports.append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if any(str(report.outcome) == "rerun" for report in self._reports):
            return  # a plugin of the project starts the test again
        # A baseline's line for the test's own failure must not excuse that of a fixture which other tests share.
        failed = [report for report in self._reports if report.failed]
        teardown = failed[-1] if len(failed) > 1 and failed[-1].when == "teardown" else None
        outcomes = [outcome(report) for report in self._reports if report is not teardown]
        if all(report.passed and report.when != "call" for report in self._reports):
            outcomes.append(("Missing", "pytest did not run the test's body"))
        # Again after each test, since a test can change the path and import another copy.
        if wrong := wrong_import([name for name in self._imports if name in sys.modules], self._prefix):
            outcomes.append(("Fail", wrong))
        worst = max((status for status, _ in outcomes), key=ORDER.index)
        _end(nodeid, worst, "\n".join(text.strip() for status, text in outcomes if status == worst))
        if teardown:
            _end(f"{nodeid} (teardown)", *outcome(teardown))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        """No dots among a test's own output."""
        return "", "", ""


def _end(name: str, status: Status, text: str) -> None:
    tell(Ended(name, status, excerpt(text.strip())))


def main(request: str, args: list[str]) -> int:
    stack = os.open(Path(request).with_name(STACK_FILE), os.O_WRONLY | os.O_CREAT)
    os.write(stack, b"%d\n" % os.getpid())
    faulthandler.register(STACK_SIGNAL, stack)
    code = pytest.main(args, plugins=[Plugin(read_request(Request, request))])
    return 0 if code == pytest.ExitCode.NO_TESTS_COLLECTED else code
