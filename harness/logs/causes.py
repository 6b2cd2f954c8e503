"""The table of failure causes in `causes.toml`, and the lines that only look like one."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from harness.logs.scan import Line

Rank = Literal["decisive", "lasting", "strong", "verdict", "medium", "faint", "closing"]


class Sign(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One way in which a cause shows in a log. The head of `causes.toml` explains the fields."""

    words: tuple[str, ...]
    example: str
    pattern: str = ""
    rank: Rank = "strong"
    closes: bool = False
    under: str | None = None
    local: bool = False
    above: str = ""
    below: str = ""

    def fits(self, line: Line) -> bool:
        """Whether the line has the neighbours that the sign asks for."""
        return (not self.above or re.search(self.above, "".join(line.before(1))[:1000]) is not None) and (
            not self.below or re.search(self.below, "".join(line.after(1))[:1000]) is not None
        )


class Kind(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    signs: tuple[Sign, ...]
    hint: str | None = None


@cache
def kinds() -> tuple[Kind, ...]:
    table = Path(__file__).with_name("causes.toml").read_bytes()
    return msgspec.toml.decode(table, type=dict[str, tuple[Kind, ...]])["kind"]


def hint_for(kind: str) -> str | None:
    return next((row.hint for row in kinds() if row.name == kind and row.hint), None)


# Commands that are echoed, quoted source, probes, warnings and passed tests may all hold an error's words.
_HARMLESS = re.compile(
    r"""
    \s*(?: \++\  | \$\  | checking\ (?!.*configure:\ error) | --\ (?!Configuring\ incomplete)
         | \d*\ +\|(?:\ |$) | echo\  | printf\  | if\ .*;
         | ok\ \d | (?:PASS|XFAIL|SKIP|Pass|Skip|Warn|ExpectedFail|KnownFlake):\  | \[\ +(?:RUN|OK)\ +\]
         | =>>\ (?!Error|Kill) | W:\ | \[command\]
         | libtool:\ (?:compile|link|install): | (?:copying|creating|adding|byte-compiling|Staged:)[ ]
         | (?: \[\ *\d+(?:%|%\ \d+/\d+|/\d+)\][ ]
             | (?:ccache\ )?(?:\S*[/-])?(?:g?cc|[cg]\+\+|clang(?:\+\+)?)(?:-\d+)?\ +- )
           (?!.*\S:\d+:\d+:\ (?:fatal\ )?error:\ )
         | Commit\ message: | (?:\S*/)?conftest\.\w+:\d+:\d )
    | (?:[^\s:]+:){1,4}\ (?:warning|note):[ ]
      (?!.*(?:No\ space\ left|not\ found\ \(try|\(tried\ in|installed\ to\ anywhere))
    | .{0,300}(?:\#\ TODO|\(ignored\)$|\.\.\.\ ok$|\ PASSED\b)
    """,
    re.VERBOSE,
)
_CARET = re.compile(r"[\s~]*\^[~ ]*")
_SUSPICIOUS = re.compile(
    r"(?<![\w/.=-])(?:errors?|fail(?:ed|ures?|s|ing)?|fatal|cannot|can't|could ?n[o']t|unable to|not found|no such"
    r"|missing|invalid|denied|abort(?:ed|ing)|unexpected|unknown|unrecognized|unsupported|undefined|mismatch|timed out"
    r"|(?:does|did|is|are)(?: not|n't)|must (?:be|not|have)|violations?|differs?|went wrong|no rule to)"
    r"(?![\w/=-]|\.\w)",
    re.IGNORECASE,
)
_NOTHING_FAILED = re.compile(r"\b(?:0|no) (?:errors?|fail\w*)|(?:error|fail)\w*(?: in tests)?[:=] *0\b", re.IGNORECASE)


def harmless(text: str) -> bool:
    return _HARMLESS.match(text, 0, 1000) is not None


def is_quoted_source(line: Line) -> bool:
    """Compilers that number no quoted line still put a caret below it."""
    return line.text[:1] in " \t" and _CARET.fullmatch("".join(line.after(1)), 0, 1000) is not None


def suspicious(text: str) -> bool:
    """Whether a line that no sign matches still speaks of trouble."""
    text = text[:1000]
    return bool(_SUSPICIOUS.search(text) and _SUSPICIOUS.search(_NOTHING_FAILED.sub("", text))) and not harmless(text)
