"""A record gets published, and a command's arguments and its output may quote a secret."""

import itertools
import os
import re
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from harness.credentials import without_credentials

_VARIABLE = re.compile(
    r"TOKEN(?!IZ)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK|AUTHORIZATION|(?<=_)PWD$"
    r"|(^|_)(AUTH|PAT|PASS|JWT|DSN|\w*KEY)S?(_\w?\d+)?$",
    re.I,
)
# Narrower than for variables, since programs have flags such as --max-tokens, --sort-key and --pass.
_NAME = r"(?i:token|secret|passw(?:or)?d|passphrase|(?:api|access|secret|private|licen[cs]e)[-_]?key)"
_FLAG = re.compile(rf"-[\w.-]*{_NAME}")
# Within one argument, which may be a whole script.
_GIVEN = re.compile(
    rf"""(?:{_NAME}=|(?<!\S)-[\w.-]*{_NAME} +(?!-)|(?i:\bbearer|\bauthorization: *(?:basic|token)) +)"""
    r"""(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'";&|]+))"""
)
_WHOLE = re.compile(rf"[\w.:-]*{_NAME}=(.+)")
_SHORTEST = 8  # a shorter text could be any word of the output
_HIDDEN = "***"
T = TypeVar("T")


class Secrets:
    """Those of the variables as they are now, and of a command."""

    def __init__(self, argv: Sequence[str] = ()) -> None:
        self._argv = argv
        given = [word for flag, word in itertools.pairwise(argv) if _is_value(flag, word)]
        given += [found[1] for word in argv if (found := _WHOLE.fullmatch(word))]
        given += ["".join(parts) for word in argv for parts in _GIVEN.findall(word)]
        wholes = {text: _HIDDEN for text in given if not text.startswith("$")}
        wholes |= {text: f"${name}" for name, text in os.environ.items() if _VARIABLE.search(name)}
        self._stand_ins = {
            text: name for whole, name in wholes.items() for text in whole.splitlines() if len(text) >= _SHORTEST
        }
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._stand_ins, key=len, reverse=True))) or "(?!)")

    def command(self) -> list[str]:
        """There, a secret is known by its place, however short it is."""
        words = list(map(self.text, self._argv))
        return [
            _hidden(word) if _is_value(flag, word) else _GIVEN.sub(_without_value, word)
            for flag, word in itertools.pairwise(["", *words])
        ]

    def text(self, text: str) -> str:
        text = without_credentials(self._pattern.sub(lambda found: self._stand_ins[found[0]], text))
        return text.encode(errors="backslashreplace").decode()

    def record(self, value: T) -> T:
        return msgspec.convert(self._cleaned(msgspec.to_builtins(value)), type(value))

    def _cleaned(self, part: object) -> object:
        if isinstance(part, dict):
            return {key: self._cleaned(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return list(map(self._cleaned, part))
        return self.text(part) if isinstance(part, str) else part


def _is_value(flag: str, word: str) -> bool:
    return bool(_FLAG.fullmatch(flag)) and not word.startswith("-")


def _hidden(value: str) -> str:
    """A variable's name is no secret."""
    return value if re.fullmatch(r"\$\{?\w+\}?", value) else _HIDDEN


def _without_value(found: re.Match[str]) -> str:
    start, end = found.span(found.lastindex or 0)
    return found.string[found.start() : start] + _hidden(found.string[start:end]) + found.string[end : found.end()]
