"""Test results, as each runner prints them, in the harness's own statuses."""

from collections.abc import Mapping
from re import Match
from typing import NamedTuple

from harness.logs.model import TestResult
from harness.logs.reading import Action, Reading, Rules
from harness.logs.scan import Line

# From best to worst; those from Fail on fail a run.
STATUSES = (
    *("Pass", "Warn", "KnownFlake", "Flake", "ExpectedFail", "Skip"),
    *("Fail", "UnexpectedImprovement", "NoDispatch", "Missing", "Timeout", "Crash"),
)
FAILING = frozenset(STATUSES[STATUSES.index("Fail") :])
_COMMON = {
    **dict.fromkeys(("PASS", "PASSED", "Passed", "OK", "ok"), "Pass"),
    **dict.fromkeys(("FAIL", "FAILED", "Failed", "ERROR", "FAILURE"), "Fail"),
    **dict.fromkeys(("SKIP", "SKIPPED", "Skipped", "skipped", "ignored", "Not Run (Disabled)"), "Skip"),
    **dict.fromkeys(("XFAIL", "EXPECTEDFAIL", "expected failure"), "ExpectedFail"),
    **dict.fromkeys(("XPASS", "UNEXPECTEDPASS"), "UnexpectedImprovement"),
    **dict.fromkeys(("TIMEOUT", "Timeout"), "Timeout"),
    **dict.fromkeys(("Exception", "Subprocess aborted", "Child aborted"), "Crash"),
    "Not Run": "Missing",
}


class Runner(NamedTuple):
    """`pattern` has the groups `name` and `status`, and may have `driver`."""

    words: tuple[str, ...]
    pattern: str
    example: str
    statuses: Mapping[str, str] = _COMMON


RUNNERS = {
    "harness": Runner(
        tuple(f"\n{status}: " for status in STATUSES),
        r"^(?P<status>\w+): (?P<name>[^\s/]+/.*?)(?: \[(?P<driver>[\w.-]+)\])? \(\d[\d.]* s\b",
        "Pass: layers/relu [lavapipe] (0.12 s, 3 dispatches)",
        {status: status for status in STATUSES},
    ),
    "ctest": Runner(
        (" Test ",),
        r"\d Test +#\d+: (?P<name>.+?) \.*(?: +|\*\*\*)?"
        r"(?P<status>Passed|Failed|Skipped|Timeout|Exception|\w+ aborted|Not Run(?: \(Disabled\))?)",
        "1/9 Test #1: test_relu ........................   Passed    0.02 sec",
    ),
    "GoogleTest": Runner(
        (" OK ] ", " FAILED  ] ", " SKIPPED ] "),
        r"\[ +(?P<status>OK|FAILED|SKIPPED) +\] (?P<name>[\w/]+\.[\w/]+)",
        "[       OK ] Mat.Reshape (0 ms)",
    ),
    "Automake": Runner(
        ("\nPASS: ", "\nFAIL: ", "\nSKIP: ", "\nXFAIL: ", "\nXPASS: "),
        r"^(?P<status>[A-Z]+): (?P<name>\S+(?: \d+)?)(?:$| - |(?<=\d) )",
        "PASS: tests/parse",
    ),
    "pytest": Runner(
        (".py::",),
        r"^(?P<name>\S+\.py::.+?) (?P<status>PASSED|FAILED|ERROR|SKIPPED|XFAIL)\b",
        "tests/test_mat.py::test_reshape PASSED                  [ 50%]",
    ),
    "pytest's summary": Runner(
        (".py::",),
        r"^(?:\[gw\d+\] \[ *\d+%\] )?(?P<status>PASSED|FAILED|ERROR|SKIPPED) (?P<name>\S+\.py::.+?)(?: - |$)",
        "PASSED tests/test_mat.py::test_reshape",
    ),
    "Meson": Runner(
        (" OK  ", " FAIL  ", " SKIP  ", " TIMEOUT  ", "EXPECTEDFAIL  ", "UNEXPECTEDPASS "),
        r"^ *\d+/\d+ (?P<name>\S+(?: \S+)*?) +(?P<status>[A-Z]+) +\d+\.\d+ ?s",
        " 3/12 lib:unit / parse      OK              0.03s",
    ),
    "Go": Runner(
        ("--- PASS: ", "--- FAIL: ", "--- SKIP: "),
        r"--- (?P<status>[A-Z]+): (?P<name>\S+) \(",
        "--- PASS: TestParse (0.00s)",
    ),
    "Cargo and unittest": Runner(
        (" ... ",),
        r"^(?:test |(?=test))(?P<name>\S+(?: \([\w.]+\))?) \.\.\. (?P<status>ok|FAILED|FAIL|ERROR|ignored|skipped)\b",
        "test mat::reshape ... ok",
    ),
    "Gradle": Runner(
        (" PASSED", " FAILED", " SKIPPED"),
        r"^(?P<name>\S+ > .+) (?P<status>PASSED|FAILED|SKIPPED)$",
        "ClockTest > testTick() PASSED",
    ),
    "Surefire": Runner(
        ("Tests run: ",),
        r"Time elapsed: [\d.,]+ \w+ (?:<<< (?P<status>FAILURE)! )?-+ in (?P<name>\S+)",
        "[INFO] Tests run: 18, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 1.183 s - in demo.ClockTest",
    ),
}


def _recorder(runner: Runner) -> Action:
    def record(log: Reading, line: Line, match: Match[str]) -> None:
        status = runner.statuses.get(match["status"] or "PASS")
        name, driver = match["name"][:300], match.groupdict().get("driver")
        known = log.tests.get((name, driver))
        # The worst of a test's results counts, so their order does not.
        if status and (
            STATUSES.index(status) > STATUSES.index(known.status) if known else log.has_room(log.tests, "tests")
        ):
            log.tests[name, driver] = TestResult(name, status, driver, line.number)

    return record


rules = Rules()
for _runner in RUNNERS.values():
    rules.on(_runner.words, _runner.pattern)(_recorder(_runner))
