"""`pytest_plugin.py REQUEST ARGS...` runs pytest so that it speaks the command protocol.

It is a script, and imports no guest code.
"""

import importlib
import json
import os
import sys
from pathlib import Path

import pytest

_ORDER = ("Pass", "ExpectedFail", "Skip", "Fail")


def say(text: str) -> None:
    """Past pytest's capture of the standard streams."""
    if channel := os.environ.get("HARNESS_CHANNEL"):
        with open(os.open(channel, os.O_WRONLY | os.O_NOCTTY), "w", errors="replace") as file:
            file.write(f"\n{text}\n")


def wrong_import(modules: list[str], prefix: str) -> str:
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


def outcome(report: pytest.TestReport | pytest.CollectReport) -> tuple[str, str]:
    if report.failed:
        return "Fail", "\n".join([report.longreprtext, report.capstdout, report.capstderr])
    if report.skipped and hasattr(report, "wasxfail"):
        return "ExpectedFail", f"xfail: {report.wasxfail}"
    if report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
        return "Skip", reason.removeprefix("Skipped: ")
    return "Pass", ""


class Plugin:
    def __init__(self, names: list[str] | None, imports: list[str]) -> None:
        self.wanted = None if names is None else set(names)
        self.imports = imports
        self.prefix = os.environ["PREFIX"]
        self.found: list[str] = []
        self.error = ""
        self.outcomes: list[tuple[str, str]] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """A file that cannot be collected, or skips itself, is a test of its own."""
        if not report.passed:
            name = report.nodeid or "collection"
            self.found.append(name)
            if name in (self.wanted or ()):
                self.pytest_runtest_logstart(name)
                self._result(name, *outcome(report))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        session.testsfailed = 0  # collection errors are results already, of the one process that was asked for them
        self.found += [item.nodeid for item in items]
        if self.wanted is None:
            self.error = wrong_import(self.imports, self.prefix)
        else:
            items[:] = [item for item in items if item.nodeid in self.wanted]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.outcomes = []
        say(f"harness: start {nodeid}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.outcomes.append(outcome(report))

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        # Again after each test, since a test can change the path and import another copy.
        if wrong := wrong_import([name for name in self.imports if name in sys.modules], self.prefix):
            self.outcomes.append(("Fail", wrong))
        self._result(nodeid, *max(self.outcomes, key=lambda pair: _ORDER.index(pair[0])))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        """No dots among a test's own output."""
        return "", "", ""

    def _result(self, name: str, status: str, text: str) -> None:
        quoted = text.strip().replace("\nharness: ", "\n harness: ")
        say(f"{quoted}\nharness: {status} {name}")


def main(request: Path, args: list[str]) -> int:
    plugin = Plugin(**json.loads(request.read_text()))
    code = pytest.main(args, plugins=[plugin])
    request.with_name("answer.json").write_text(json.dumps({"names": plugin.found, "error": plugin.error}))
    return 0 if code == pytest.ExitCode.NO_TESTS_COLLECTED else code


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
