"""The gist of a failure: what tells it from another failure of the same test, less what varies from run to run.

It quotes whole lines of the message, in order and ending with the last one, and `*` stands for any text in a line:

    <<exit status 1>> <<wrong sum after * s>>

A mere part of the message would not do: "exit status 1" is a part of "exit status 127", and what a script prints
before it fails is a part of every later failure too.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from harness.store.records import TestRecord

_OPEN, _BETWEEN, _CLOSE = "<<", ">> <<", ">>"
_HEAD, _TAIL = 110, 70  # what is kept of a long line
_TELLING = re.compile(
    r"error|fail|assert|expect|differ|mismatch|wrong|invalid|never|cannot|not found|no such|abort|panic|^E ",
    re.IGNORECASE,
)
_VARYING = re.compile(
    r"""
      0x[0-9a-f]{6,} | \b[0-9a-f]{12,}\b                                    # addresses and hashes
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
    | \b\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)? | \b\d\d:\d\d:\d\d(?:[.,]\d+)?
    | (?<![\w.])\d+(?:\.\d+)?(?=\ ?(?:[nuµm]?s|secs?|seconds?)\b)           # durations
    | (?<===)\d+(?===) | (?<=\bpid[ =:])\d+ | (?<=\bprocess\ )\d+ | (?<=\bthread\ )\d+
    | \b\d+(?=\ +(?:Aborted|Segmentation\ fault|Killed)) | (?<=^\[)\d+(?=\ lines\ left\ out)
    | (?<=/tmp/)[^\s'":,;)]+ | (?<=/mnt/)[^\s'":,;)]+                       # scratch files
    | [\x00-\x08\x0b-\x1f\x7f]+ | >>\ <<                                    # what a baseline's line cannot hold
    """,
    re.VERBOSE | re.IGNORECASE,
)
# What the harness adds to a message: the command that runs the test again, and how it fares without its neighbours.
_REMARK = re.compile(r"harness test |^It passes ")
_WORD_ENDS = re.compile(r"""([\s,;:=()\[\]<>'"]+)""")


def describes(text: str, test: TestRecord) -> bool:
    """Whether the text of a baseline's line fits the test's message: as a gist, or else as a part of it."""
    if text in test.message:
        return True
    if not (text.startswith(_OPEN) and text.endswith(_CLOSE)):
        return False
    return _fit(text.removeprefix(_OPEN).removesuffix(_CLOSE).split(_BETWEEN), _own_lines(test))


def gist(tries: Sequence[TestRecord]) -> str | None:
    """One gist for all these failures of a test, or None if they are not alike."""
    lines, *others = map(_own_lines, tries)
    last = len(lines) - 1
    telling = [at for at in range(1, last) if _TELLING.search(lines[at])] or range(1, last)
    quoted = []
    for at in sorted({0, *telling[:1], *telling[-1:], last}):
        if (pattern := _common(lines[at], others)) is not None:
            quoted.append(pattern)
        elif at in (0, last) or _TELLING.search(lines[at]):
            return None
    return _OPEN + _BETWEEN.join(quoted) + _CLOSE if all(_fit(quoted, each) for each in (lines, *others)) else None


def _own_lines(test: TestRecord) -> list[str]:
    """The lines of the message that are about the failure, and not about the run."""
    lines = [line for line in map(str.strip, test.message.splitlines()) if line and not _REMARK.search(line)]
    if test.status == "Timeout":  # how far it got is a matter of luck
        return lines[:1] or [""]
    if len(lines) > 1 and test.shaders and test.shaders[0] in lines[-1]:
        lines.pop()
    return lines or [""]


def _fit(patterns: Sequence[str], lines: Sequence[str]) -> bool:
    earlier = iter(lines[:-1])
    return _fits(patterns[-1], lines[-1]) and all(
        any(_fits(pattern, line) for line in earlier) for pattern in patterns[:-1]
    )


def _fits(pattern: str, line: str) -> bool:
    return fnmatchcase(line, re.sub(r"[?[]", r"[\g<0>]", pattern))


def _common(line: str, others: Sequence[Sequence[str]]) -> str | None:
    """A pattern for the line that also fits a line of each other message."""
    exact = _VARYING.sub("*", line)
    # Where some numbers differ between tries, the others may agree by chance.
    loose = "".join("*" if re.search(r"[\d*]", word) else word for word in _WORD_ENDS.split(exact))
    for pattern in map(_shortened, (exact, loose)):
        if all(any(_fits(pattern, other) for other in lines) for lines in others):
            return pattern
    return None


def _shortened(pattern: str) -> str:
    return re.sub(r"\*+", "*", pattern if len(pattern) <= _HEAD + _TAIL else f"{pattern[:_HEAD]}*{pattern[-_TAIL:]}")
