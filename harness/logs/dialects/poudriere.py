"""poudriere's logs. A build stops at the phase that fails, so that is always the last."""

from re import Match

from harness.logs.reading import Dialect, Reading, Rules
from harness.logs.scan import Line
from harness.logs.stamps import elapsed_seconds

rules = Rules()


@rules.on("=<phase: ", r"=<phase: ([^\s>]+)")
def _banner(log: Reading, line: Line, match: Match[str]) -> None:
    log.begin(match[1], line)


@rules.on("\npackage name: ", r"^package name: (\S+)")
def _package(log: Reading, line: Line, match: Match[str]) -> None:
    log.package = match[1]


@rules.on("\nbuild of ", r"^build of (\S+) (?:\| (\S+) )?ended at")
def _ended(log: Reading, line: Line, match: Match[str]) -> None:
    log.origin, log.package = log.origin or match[1], log.package or match[2]
    if log.gave_up_just_before(line) and "=" * 75 not in line.before(6):
        log.fail(line)
    log.end(line, "unknown")
    log.verdict = "pass"


@rules.on("\nbuild time: ")
def _time(log: Reading, line: Line, _: Match[str]) -> None:
    log.seconds = elapsed_seconds(line.text)


@rules.on(("!!! build failure encountered !!!", "=>> Killing runaway build", "=>> Killing timed out build"))
def _failure(log: Reading, line: Line, _: Match[str]) -> None:
    if log.step is None and log.steps:
        log.blame(log.steps[-1])
    log.fail(line)


def _finish(log: Reading, last: Line) -> None:
    log.verdict = "fail" if log.failure else log.verdict or "incomplete"
    if log.verdict == "pass" and log.steps:
        log.steps[-1].status = "succeeded"


_MARKS = (("=<phase: ", r"^=+<phase: "), ("\nPoudriere version: ", ""), ("\nport directory: /", ""))
DIALECT = Dialect("poudriere", _MARKS, rules, _finish)
