"""A pytest plugin that marks, among the layers' events, where each test and each shared fixture begins and ends.

It is copied to where a user's own pytest finds it, so it imports nothing of the harness, and suits an older Python.
Each process writes to a channel of its own. `suites/hosted/marked.py` reads them.
"""

from __future__ import annotations

import io
import json
import os
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ..protocol.tests import Status

ORDER = ("Pass", "ExpectedFail", "Skip", "Missing", "Fail")
CHANNEL = "HARNESS_CHANNEL"
ONLY = "HARNESS_ONLY"  # names a JSON file with the tests of a second run
_PARENT = "HARNESS_PYTEST_PARENT"
MARKERS = (
    "harness_cpu: the test is meant to stay on the CPU, so it needs no proof",
    "harness_proof_from(*fixtures): what these shared fixtures ran on the driver is proof for the test",
)


def outcome(report: pytest.TestReport | pytest.CollectReport) -> tuple[Status, str]:
    if report.failed:
        return "Fail", "\n".join([report.longreprtext, report.capstdout, report.capstderr])
    if report.skipped and hasattr(report, "wasxfail"):
        return "ExpectedFail" if report.when == "call" else "Skip", f"xfail: {report.wasxfail}"
    if report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
        return "Skip", reason[len("Skipped: ") :] if reason.startswith("Skipped: ") else reason
    return "Pass", ""


def alone(config: pytest.Config) -> None:
    """Turn xdist off."""
    if hasattr(config.option, "numprocesses"):
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []


class Marks:
    def __init__(self, channel: str) -> None:
        self._channel = channel
        self._outcomes: list[tuple[Status, str]] = []
        self._seconds, self._in_body = 0.0, False
        self._fixtures = [""]  # the shared ones that are being set up, the innermost last

    def tell(self, event: str, **fields: object) -> None:
        with io.FileIO(self._channel, "ab") as file:  # a fixture may have put a mock in the place of `open`
            file.write(f"\x1e{json.dumps({'event': event, **fields})}\n".encode())

    def own_outcome(self) -> tuple[Status, str]:
        """Of the running test, so far."""
        worst = max((status for status, _ in self._outcomes), key=ORDER.index)
        return worst, "\n".join(text.strip() for status, text in self._outcomes if status == worst)

    def reported(self, item: pytest.Item, report: pytest.TestReport) -> None:
        """A step of the test has ended, and its events are all written."""

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if ONLY in os.environ:
            with open(os.environ[ONLY], encoding="utf-8") as file:
                wanted = set(json.load(file))
            items[:] = [item for item in items if item.nodeid in wanted]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """A file that cannot be collected, or skips itself, is a test of its own."""
        if not report.passed:
            self._whole(report.nodeid or "collection", *outcome(report))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when not in ("setup", "call", "teardown"):  # xdist's word of a worker that died
            self._whole(report.nodeid, "Crash", report.longreprtext)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        self._outcomes, self._seconds = [], 0.0
        self.tell("Started", name=item.nodeid)
        yield
        fixtures = [name for mark in item.iter_markers("harness_proof_from") for name in mark.args]
        cpu = item.get_closest_marker("harness_cpu") is not None
        self.tell(
            "Declared", cpu=cpu, fixtures=[name for name in fixtures if name in getattr(item, "fixturenames", ())]
        )

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, None, None]:
        """Which test comes first to a shared fixture is chance, so its work is not that test's."""
        if shared := fixturedef.scope != "function":
            self._fixtures.append(fixturedef.argname)
            self.tell("Aside", fixture=fixturedef.argname)
        yield
        if shared:
            self._fixtures.pop()
            self.tell("Aside", fixture=self._fixtures[-1])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        self._in_body = True
        yield
        self._in_body = False
        self.tell("Aside", fixture="(teardown)")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if self._in_body:  # a subtest, which counts only if it fails
            self._outcomes += [outcome(report)] if report.failed else []
            return
        self._seconds += report.duration
        if report.when == "call" or not report.passed:
            self._outcomes.append(outcome(report))
        if report.when == "teardown":
            self._outcomes = self._outcomes or [("Missing", "pytest did not run the test's body")]
            status, message = self.own_outcome()
            self.tell("Ended", name=item.nodeid, status=status, message=message)
            self.tell("Took", seconds=self._seconds)
        self.reported(item, report)

    def _whole(self, name: str, status: Status, message: str) -> None:
        self.tell("Started", name=name)
        self.tell("Ended", name=name, status=status, message=message)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests() -> None:
    """Each of xdist's workers gets a channel beside that of its parent, before a conftest.py can make a device."""
    if "PYTEST_XDIST_WORKER" in os.environ and os.environ.get(_PARENT) == str(os.getppid()):
        os.environ[CHANNEL] += f"-{os.getpid()}"
        open(os.environ[CHANNEL], "ab").close()
    os.environ[_PARENT] = str(os.getpid())


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> None:
    if ONLY in os.environ:
        alone(config)


def pytest_configure(config: pytest.Config) -> None:
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)
    config.pluginmanager.register(Marks(os.environ[CHANNEL]))
