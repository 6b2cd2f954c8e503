"""How a program's output marks the start and the result of each test."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .messages import Status

_WORDS: dict[str, Status] = {
    **dict.fromkeys(("pass", "passed", "ok"), "Pass"),
    **dict.fromkeys(("skip", "skipped"), "Skip"),
    **dict.fromkeys(("warn", "warning"), "Warn"),
    "expectedfail": "ExpectedFail",
}


@dataclass(frozen=True)
class Dialect:
    start: re.Pattern[str] | None
    result: re.Pattern[str]
    statuses: Mapping[str, Status] = field(default_factory=dict)
    text: re.Pattern[str] | None = None  # if given, only its group `text` is a test's own output

    def status(self, word: str) -> Status:
        """A word that nobody listed is a failure."""
        return self.statuses.get(word) or _WORDS.get(word.lower(), "Fail")


PROTOCOL = Dialect(
    re.compile(r"^harness: start (?P<name>.+)"),
    re.compile(r"^harness: (?P<status>Pass|Fail|Skip|Warn|ExpectedFail) (?P<name>.+)"),
)

CTEST = Dialect(
    re.compile(r"^ +Start +\d+: (?P<name>.+)"),
    re.compile(
        r"^ *\d+/\d+ Test +#\d+: .* \.{2,}(?P<message>.*?"
        r"(?P<status>Passed|Failed|Skipped|Disabled|Not Run(?! \()|Timeout|Exception).*?)(?: +[\d.]+ sec)?$"
    ),
    {"Disabled": "Skip", "Timeout": "Timeout", "Exception": "Crash"},
    re.compile(r"^(?:\d+: (?!Test command:|Working Directory:|Test timeout computed)|(?=Unable|CMake))(?P<text>.*)"),
)
