"""dsynth's logs, and the harness's own: every phase ends with its result and its time."""

from re import Match

from harness.logs.reading import Dialect, Reading, Rules
from harness.logs.scan import Line
from harness.logs.stamps import clock_seconds

rules = Rules()
_BANNER = r"^-- Phase: (\S+)"


@rules.on("\n-- Phase: ", _BANNER)
def _banner(log: Reading, line: Line, match: Match[str]) -> None:
    log.begin(match[1], line, previous="unknown")  # developer mode's pseudo-phases have no result
    log.verdict = None


@rules.on(("SUCCEEDED ", "FAILED "), r"(SUCCEEDED|FAILED) (\d\d:\d\d:\d\d)$")
def _result(log: Reading, line: Line, match: Match[str]) -> None:
    if match[1] == "FAILED":
        log.fail(line, clock_seconds(match[2]))
    else:
        log.end(line, "succeeded", clock_seconds(match[2]))
        log.verdict = "pass" if log.seconds is not None else None


@rules.on("\nWATCHDOG TIMEOUT")
def _watchdog(log: Reading, line: Line, _: Match[str]) -> None:
    log.fail(line)


@rules.on("\nTOTAL TIME ", r"\d\d:\d\d:\d\d")
def _footer(log: Reading, line: Line, match: Match[str]) -> None:
    log.seconds = clock_seconds(match[0])
    log.verdict = "pass"


def _finish(log: Reading, last: Line) -> None:
    log.verdict = "fail" if log.failure else log.verdict or "incomplete"


DIALECT = Dialect("dsynth", (("\n-- Phase: ", _BANNER),), rules, _finish)
