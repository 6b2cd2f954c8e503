"""CMake's language, as far as it takes to find a project's downloads. Nothing is run."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.sources.served.reading import text_of

MAX_FILE = 4 << 20
_TOKEN = re.compile(
    r"""\#\[(?P<a>=*)\[.*?(?:\](?P=a)\]|\Z) | \#[^\n]*
    | \[(?P<b>=*)\[\n?(?P<bracket>.*?)(?:\](?P=b)\]|\Z)
    | "(?P<quoted>(?:[^"\\]|\\.)*+)"?
    | (?P<parenthesis>[()])
    | (?P<plain>(?:[^\s()\#"\\]|\\.)(?:[^\s()\#"\\]|\\.|"[^"\n]*")*+)""",
    re.VERBOSE | re.DOTALL,
)
_FALSE = re.compile(r"|0|off|no|false|n|ignore|(.*-)?notfound", re.IGNORECASE)
_TRUE = re.compile(r"on|yes|true|y|[1-9]\d*", re.IGNORECASE)

Truth = bool | None  # None where only a real run could tell


class Word(NamedTuple):
    text: str
    form: str  # plain, quoted, bracket or parenthesis


class Command(NamedTuple):
    name: str  # in lower case
    words: tuple[Word, ...]


def read_commands(path: Path) -> list[Command]:
    text = text_of(path.parent, path.name, MAX_FILE)
    commands, name, words, depth = [], "", list[Word](), 0
    for token in _TOKEN.finditer(text):
        if not token.lastgroup or token[0].startswith("#"):
            continue
        word = Word(token[token.lastgroup], token.lastgroup)
        before, depth = depth, max(0, depth + {"(": 1, ")": -1}.get(token[0], 0))
        if before and depth:
            words.append(word)
        elif before:
            commands.append(Command(name, tuple(words)))
        elif not depth:
            name, words = word.text.lower(), []
    return commands


def truth(words: Sequence[Word], value_of: Callable[[str], str | None]) -> Truth:
    """Of the words of an `if`, once their `${}` are replaced. `value_of` gives a variable that is known for certain."""
    if len(words) > 200:
        return None
    for operator, deciding in (("OR", True), ("AND", False)):
        if len(parts := list(_split(words, operator))) > 1:
            found = {truth(part, value_of) for part in parts}
            return deciding if deciding in found else None if None in found else not deciding
    match [word.text for word in words]:
        case ["NOT", *_]:
            inner = truth(words[1:], value_of)
            return None if inner is None else not inner
        case ["(", *_, ")"]:
            return truth(words[1:-1], value_of)
        case ["DEFINED", name]:
            return True if value_of(name) is not None else None
        case [_, "STREQUAL", _]:
            left, right = (_operand(word, value_of) for word in words[::2])
            return None if left is None or right is None else left == right
        case [text] if _FALSE.fullmatch(text) or _TRUE.fullmatch(text):
            return bool(_TRUE.fullmatch(text))
        case [name] if (value := value_of(name)) is not None:
            return not _FALSE.fullmatch(value)
    return None


def _operand(word: Word, value_of: Callable[[str], str | None]) -> str | None:
    if word.form == "plain" and re.fullmatch(r"[\w.-]+", word.text):
        return value_of(word.text)
    return None if "${" in word.text else word.text


def _split(words: Sequence[Word], operator: str) -> Iterator[Sequence[Word]]:
    depth = start = 0
    for at, word in enumerate(words):
        depth += {"(": 1, ")": -1}[word.text] if word.form == "parenthesis" else 0
        if not depth and word == (operator, "plain"):
            yield words[start:at]
            start = at + 1
    yield words[start:]
