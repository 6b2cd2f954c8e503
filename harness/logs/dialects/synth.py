"""Synth's logs. They give no verdict, so it is read from how far the build came."""

from re import Match

from harness.logs.reading import Dialect, Reading, Rules
from harness.logs.scan import Line
from harness.logs.stamps import elapsed_seconds

rules = Rules()
_LAST_PHASES = ("package", "deinstall")
_OLD_BANNER = r"^=+< phase : ([^\s>]+)"


@rules.on(" Phase: ", r"^-- +Phase: (\S+)")
@rules.on("< phase : ", _OLD_BANNER)
def _banner(log: Reading, line: Line, match: Match[str]) -> None:
    log.begin(match[1], line)


@rules.on("\n=> Building ", r"^=> Building (\S+/\S+)")
def _header(log: Reading, line: Line, match: Match[str]) -> None:
    log.origin = log.origin or match[1]


@rules.on("Watchdog killed runaway")
def _watchdog(log: Reading, line: Line, _: Match[str]) -> None:
    log.fail(line)


@rules.on(" Termination", r"^-- +Termination")
@rules.on("\nFinished: ", r"^Finished: \w+day, ")  # early versions have no section for it
def _termination(log: Reading, line: Line, _: Match[str]) -> None:
    if log.verdict:
        return
    if log.step and log.step.name in _LAST_PHASES and not log.gave_up_just_before(line):
        log.end(line, "succeeded")
        log.verdict = "pass"
    else:
        log.fail(line)
        log.verdict = "fail"


@rules.on("\nDuration: ")
def _duration(log: Reading, line: Line, _: Match[str]) -> None:
    log.seconds = elapsed_seconds(line.text)


def _finish(log: Reading, last: Line) -> None:
    log.verdict = "fail" if log.failure else log.verdict or "incomplete"


_MARKS = (("\n--  Phase: ", ""), ("< phase : ", _OLD_BANNER), ("\n=> Building ", r"^=> Building \S+/\S+(?:$| Started)"))
DIALECT = Dialect("synth", _MARKS, rules, _finish)
