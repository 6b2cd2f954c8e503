"""Find the lines again in a log whose line ends became spaces, as they do when it is copied from a web page."""

import re
from functools import cache

from harness.logs.stamps import TIME_STAMP

LONGEST_LINE = 1 << 16

# These begin a line wherever they stand.
_SURE_STARTS = (
    r"-{50}|={23}|={3,4}> |=>>? [A-Za-z]|-- +Phase: |[+┌╔][-=─═]{70}|===== env|---Begin |--- \S+ ---",
    r"(?:SUCCEEDED|FAILED|TOTAL TIME) \d\d:\d\d|WATCHDOG |!!! build|build (?:of \S+ \||time: |started at)",
    r"\[ *\d+(?:%|% \d+/\d+|/\d+)\] |\[[\w.-]+-job-\d+\] |\[(?:INFO|ERROR|WARNING)\] |##\[|travis_(?:fold|time):",
    r"\[ +(?:RUN|OK|FAILED|PASSED|SKIPPED) +\] |\d+/\d+ +Test +#|-- Installing: ",
    r"(?:g?make(?:\[\d+\])?|ninja|collect2|configure|config\.status|dpkg-\w+|dh_\w+): |(?:\S{0,40}/)?ld(?:\.\w+)?: ",
    r"[^\s:]{1,300}+:(?:\d+:(?:\d+:)? (?:fatal error|error|warning|note|ERROR)| In (?:\w+ )?function)",
)
# These do so unless a prefix such as `===>` or `libtool:` has just begun one.
_LIKELY_STARTS = (
    r"-- [A-Z]|checking |CMake (?:Error|Warning|Deprecation)|In file included|\d+ \| |cd /|\*\*\* |Stop\.(?! )",
    r"Installing /|Setting up \S+ \(|Staged: |(?<!Building )SPIR-V module |Scanning dep|Executing\(%|Traceback \(",
    r"(?:Error|ERROR|Warning|E|FAILED|X?FAIL|X?PASS|SKIP|Fail-Stage|Status|Package|Version|Finished|Duration): ",
    r"(?:Pass|Fail|Skip|Warn|Crash|Timeout|Missing|\w*Flake|ExpectedFail|UnexpectedImprovement|NoDispatch): \S+/",
    r"compilation terminated\.|\d+ (?:errors?|warnings?) generated\.|Call Stack \(",
    r"package name: |port directory: |building for: |The command \"|Done\. Your|\d+ out of \d+ hunks?|Hunk #",
    r"libtool: (?:compile|link|install|warning): |Build step '|Wrote: /|Processing files: ",
    r"Successfully installed |No match for arg|Problem: |curl: \(\d|npm (?:ERR!|error) ",
    r"\w[\w./-]{0,200}+(?:(?<=\.spv): error|(?<=[a-z]Error): )",
    r"/usr/(?:local/)?bin/(?:g?make|cmake) -(?<!&& )|Build needed |Build-\w+: |Extracted Memory|install +-",
)
_ENDS = (
    r"-{50}",
    r"={28}",
    r"[-=─═]{50}[+┐┘╗╝]",
    r"\.\.\. yes",
    r"\.\.\. no",
    r"[A-Z] \d\d:\d\d:\d\d",
    r" dispatches\)",
    r" draws\)",
    r" traces\)",
    r"\.\d\d s\)",
)


@cache
def _breaks() -> re.Pattern[str]:
    ends = "|".join(f"(?<={end} )" for end in _ENDS)
    sure, likely = "|".join((*_SURE_STARTS, f"(?:{TIME_STAMP})(?<=[]Z]) ")), "|".join(_LIKELY_STARTS)
    return re.compile(
        rf" (?<!  )(?: *+(?={sure})|(?<![>:&] )(?<![RGO]\] ) *+(?={likely})|(?<=[-=+┐┘╗╝so\d)] )(?:{ends}))"
    )


def reflow(text: str) -> str:
    """Put a carriage return where a line probably ended, and wherever a line would pass `LONGEST_LINE`."""
    return "\r".join(piece for line in _breaks().sub("\r", text).split("\r") for piece in _wrapped(line))


def _wrapped(line: str) -> list[str]:
    pieces, start = [], 0
    while len(line) - start > LONGEST_LINE:
        end = line.rfind(" ", start + LONGEST_LINE // 2, start + LONGEST_LINE) + 1 or start + LONGEST_LINE
        pieces.append(line[start:end])
        start = end
    return [*pieces, line[start:]]
