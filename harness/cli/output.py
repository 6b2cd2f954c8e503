"""Results go to standard output; progress and errors to standard error."""

import argparse
import re
import sys

import msgspec

from harness.errors import HarnessError
from harness.report.terminal.streams import tell_as_it_is, tell_progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a log or a recipe, with nothing left in it that a terminal would obey."""
    text = text.encode("utf-8", "backslashreplace").decode()
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def print_json(document: object) -> None:
    """Print anything that msgspec can encode: structs, dataclasses, dictionaries."""
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(document, enc_hook=_as_text), indent=1) + b"\n")


def _as_text(value: object) -> str:
    """A path need not be UTF-8, and JSON must be."""
    return str(value).encode(errors="backslashreplace").decode()


def say(text: str) -> None:
    print(printable(text))


def progress(text: str) -> None:
    tell_progress(printable(text))


def aside(text: str) -> None:
    """To standard error. Unlike progress, it may hold commands for GitHub's runner."""
    tell_as_it_is(printable(text))


def print_error(error: HarnessError, *, as_json: bool) -> None:
    progress(str(error))
    if as_json:
        print_json({"error": {"message": printable(error.message), "hint": error.hint and printable(error.hint)}})


def tell(args: argparse.Namespace, *lines: str) -> None:
    """A command's result in words. Under --json, standard output is the document's alone."""
    for line in lines:
        (aside if args.json else say)(line)


def conclude(args: argparse.Namespace, document: object, code: int = 0) -> int:
    if args.json:
        print_json(document)
    return code
