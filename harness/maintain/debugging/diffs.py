"""Unified diffs: write one, find a patch's parts, apply a part, and move an edit to another state of its file."""

import difflib
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADER = re.compile(rb"^--- ([^\n]+)\n\+\+\+ ([^\n]+)\n(?=@@ )", re.MULTILINE)
_RANGES = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@[^\n]*\n")
_LINE = re.compile(rb"(?:([-+ ])([^\n]*)|)\n(\\[^\n]*\n)?")


class Hunk(NamedTuple):
    at: int  # how many lines come before it
    old: list[bytes]
    new: list[bytes]


class Part(NamedTuple):
    """What a patch does to one file."""

    start: int
    end: int
    names: frozenset[str]  # all that its header can mean
    hunks: list[Hunk]
    removes: bool


def _lines(text: bytes | None) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", text or b"")


def unified(name: str, old: bytes | None, new: bytes | None) -> bytes:
    """None stands for no file."""
    path, end = os.fsencode(name), b"\t" if " " in name else b""
    labels = (path + end, b"/dev/null") if new is None else (path + b".orig" + end, path + end)
    lines = difflib.diff_bytes(difflib.unified_diff, _lines(old), _lines(new), *labels)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def parts(patch: bytes) -> Iterator[Part]:
    end = 0
    while header := _HEADER.search(patch, end):
        end, hunks = header.end(), []
        while ranges := _RANGES.match(patch, end):
            hunk, end = _hunk(patch, ranges)
            hunks.append(hunk)
        labels = [os.fsdecode(label).strip() for label in header.groups()]
        names = frozenset(os.path.normpath(label.split(gap)[0]) for label in labels for gap in "\t ")
        yield Part(header.start(), end, names, hunks, labels[1].startswith("/dev/null"))


def _hunk(patch: bytes, ranges: re.Match[bytes]) -> tuple[Hunk, int]:
    first, old_count, new_count = (int(number or b"1") for number in ranges.groups())
    hunk, end = Hunk(first - bool(old_count), [], []), ranges.end()
    while (len(hunk.old) < old_count or len(hunk.new) < new_count) and (line := _LINE.match(patch, end)):
        text, end = (line[2] or b"") + (b"" if line[3] else b"\n"), line.end()
        for side, other_sign in ((hunk.old, b"+"), (hunk.new, b"-")):
            side += [] if line[1] == other_sign else [text]
    return hunk, end


def apply(part: Part, text: bytes | None) -> tuple[bytes | None, bool]:
    """As the patch phase does: with an offset, but no fuzz. Gives the result, and whether every hunk applied."""
    lines, result, done, offset, whole = _lines(text), [], 0, 0, True
    for hunk in part.hunks:
        size, wanted = len(hunk.old), hunk.at + offset
        places = sorted(range(done, len(lines) - size + 1), key=lambda at: (abs(at - wanted), -at))
        found = next((at for at in places if lines[at : at + size] == hunk.old), None)
        if found is None or (lines and not hunk.old and not hunk.at):  # the latter would create a file that exists
            whole = False
        else:
            result += lines[done:found] + hunk.new
            done, offset = found + size, found - hunk.at
    patched = b"".join(result + lines[done:])
    return (None if not patched and (part.removes or text is None) else patched), whole


def move_edit(before: bytes, after: bytes, onto: bytes) -> bytes | None:
    """`onto`, changed as `before` was to give `after`; or None where both differ from `before` in the same lines."""
    base = _lines(before)
    changes = {
        (start, end, tuple(side[first:last]))
        for side in (_lines(after), _lines(onto))
        for kind, start, end, first, last in difflib.SequenceMatcher(None, base, side).get_opcodes()
        if kind != "equal"
    }
    result: list[bytes] = []
    done, previous = 0, -1
    for start, end, lines in sorted(changes):
        if start < done or end == previous:
            return None
        result += [*base[done:start], *lines]
        done, previous = end, start
    result += base[done:]
    return b"".join(result) if all(line.endswith(b"\n") for line in result[:-1]) else None
