"""What `harness flakes` measured of one port. Its run has a file for each, which grows while the tests repeat."""

import math
from typing import Literal

from harness.store.records import Record, TestStatus

FLAKES_FORMAT = 1
FLAKES = "flakes"  # the command
_Z = 1.959964  # of 95%

# "unfinished": an interrupt, or a fault that is no result of a test, came first.
Stop = Literal["known", "runs", "time", "skipped", "unfinished"]


class Kind(Record, frozen=True, kw_only=True):
    """Failures whose messages differ only in their numbers."""

    status: TestStatus
    message: str  # the first line of the first of them
    count: int


class Rate(Record, frozen=True, kw_only=True):
    port: str
    suite: str
    name: str
    driver: str | None
    runs: int  # those in which it skipped are left out
    failures: int
    low: float  # the 95% interval of its rate of failure, from 0 to 1
    high: float
    stopped: Stop = "unfinished"
    kinds: tuple[Kind, ...] = ()
    first_failure: str = ""  # its whole message, with the test's output
    artifacts: tuple[str, ...] = ()  # what the first failure saved


class Rates(Record, frozen=True, kw_only=True):
    format: int = FLAKES_FORMAT
    rates: tuple[Rate, ...] = ()


def rates_file(port: str) -> str:
    """Its name in the run's folder, by the port's name."""
    return port.replace("/", "___") + ".flakes.json"


def interval(failures: int, runs: int) -> tuple[float, float]:
    """Wilson's, with the correction for continuity. Where all runs agree, the exact one."""
    if not runs:
        return 0.0, 1.0
    if failures in (0, runs):
        bound = 0.025 ** (1 / runs)
        return (bound, 1.0) if failures else (0.0, 1 - bound)

    def edge(sign: int) -> float:
        count = failures + sign / 2
        return (count + _Z**2 / 2 + sign * _Z * math.sqrt(count * (1 - count / runs) + _Z**2 / 4)) / (runs + _Z**2)

    return edge(-1), edge(1)
