"""Synth's logs. They give no verdict, so it is read from how far the build came."""

from re import Match

from harness.logs.reading import Dialect, Reading, Rules
from harness.logs.scan import Line
from harness.logs.stamps import clock_seconds

rules = Rules()
_LAST_PHASES = ("package", "deinstall")


@rules.on(" Phase: ", r"^-- +Phase: (\S+)")
def _banner(log: Reading, line: Line, match: Match[str]) -> None:
    log.begin(match[1], line)


@rules.on("\n=> Building ", r"^=> Building (\S+/\S+)")
def _header(log: Reading, line: Line, match: Match[str]) -> None:
    log.origin = log.origin or match[1]


@rules.on("Watchdog killed runaway")
def _watchdog(log: Reading, line: Line, _: Match[str]) -> None:
    log.fail(line)


@rules.on(" Termination", r"^-- +Termination")
def _termination(log: Reading, line: Line, _: Match[str]) -> None:
    if log.step and log.step.name in _LAST_PHASES and not log.gave_up_just_before(line):
        log.end(line, "succeeded")
        log.verdict = "pass"
    else:
        log.fail(line)


@rules.on("\nDuration: ")
def _duration(log: Reading, line: Line, _: Match[str]) -> None:
    log.seconds = clock_seconds(line.text)


def _finish(log: Reading, last: Line) -> None:
    log.verdict = "fail" if log.failure else log.verdict or "incomplete"


DIALECT = Dialect(
    "synth", (("\n--  Phase: ", ""), ("\n=> Building ", r"^=> Building \S+/\S+(?:$| Started)")), rules, _finish
)
