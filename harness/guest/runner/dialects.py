"""How a program's output marks the start and the result of each test."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..protocol.tests import Status

_WORDS: dict[str, Status] = {
    **dict.fromkeys(("pass", "passed", "ok"), "Pass"),
    **dict.fromkeys(("skip", "skipped"), "Skip"),
    **dict.fromkeys(("warn", "warning"), "Warn"),
    "expectedfail": "ExpectedFail",
}


@dataclass(frozen=True, kw_only=True)
class Dialect:
    start: re.Pattern[str] | None = None
    result: re.Pattern[str] | None = None
    statuses: Mapping[str, Status] = field(default_factory=dict)
    in_files: bool = False  # results are read from files afterwards, so a test lasts until the next starts
    in_turn: bool = False  # each result is also the start of the next test
    own_processes: bool = False  # each test is a process of its own, so none inherits a device
    keeps_passing_output: bool = False

    def status(self, word: str) -> Status:
        """A word that nobody listed is a failure."""
        return self.statuses.get(word) or _WORDS.get(word.lower(), "Fail")


# The lines that the manual tells a script to print.
HARNESS_LINES = Dialect(
    start=re.compile(r"^harness: start (?P<name>.+)"),
    result=re.compile(r"^harness: (?P<status>Pass|Fail|Skip|Warn|ExpectedFail) (?P<name>.+)"),
    keeps_passing_output=True,
)
