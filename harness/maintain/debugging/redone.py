"""Tells whether an edit makes the change of a hunk that patch rejected. Only then may it take that hunk's place."""

import difflib
import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from harness.recipe.patch_outline import Hunk


class Replacement(NamedTuple):
    """A run of lines that go, and those that come in their place. Space around a line does not count."""

    removed: tuple[bytes, ...]
    added: tuple[bytes, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"\n".join((*self.removed, b"\0", *self.added))).hexdigest()[:16]


def replacements(hunk: Hunk) -> Iterator[Replacement]:
    for changed, group in itertools.groupby(hunk.lines, lambda line: line[:1] in b"+-"):
        if changed:
            lines = list(group)
            yield Replacement(_side(lines, b"-"), _side(lines, b"+"))


def _side(lines: Iterable[bytes], signs: bytes) -> tuple[bytes, ...]:
    return tuple(line[1:].partition(b"\n")[0].strip() for line in lines if line[:1] in signs)


def _words(lines: Iterable[bytes]) -> Counter[bytes]:
    return Counter(word for line in lines for word in re.findall(rb"\w+|\S", line))


class _Evidence(NamedTuple):
    """What a replacement does, counted in lines and in words."""

    removed_lines: Counter[bytes]
    added_lines: Counter[bytes]
    removed_words: Counter[bytes]
    added_words: Counter[bytes]

    @classmethod
    def of(cls, change: Replacement) -> "_Evidence":
        old, new = _words(change.removed), _words(change.added)
        return cls(Counter(change.removed), Counter(change.added), old - new, new - old)

    def repeats(self, wanted: "_Evidence") -> bool:
        same_lines = any(wanted.added_lines) and wanted.added_lines <= self.added_lines
        same_words = wanted.added_words <= self.added_words and wanted.removed_words <= self.removed_words
        return same_lines or (same_words and bool(wanted.added_words or wanted.removed_words))

    def rewrites(self, wanted: "_Evidence") -> bool:
        """The very lines were changed, though in another way."""
        return any(wanted.removed_lines) and wanted.removed_lines <= self.removed_lines

    def without(self, used: "_Evidence") -> "_Evidence":
        """One edit answers for one hunk, though another may make the same change elsewhere."""
        return _Evidence(*(have - gone for have, gone in zip(self, used, strict=True)))


def not_redone(rejected: Iterable[Hunk], old: bytes, new: bytes, seen: Collection[str]) -> list[Hunk]:
    """The hunks that neither the file nor its edit from `old` to `new` is known to hold.

    `seen` has the digests of the replacements that the patches held when the shell opened. Only of those can a
    different change to the same lines be a choice.
    """
    before, after = ([line.strip() for line in text.split(b"\n")] for text in (old, new))
    edits = [
        _Evidence.of(Replacement(tuple(before[start:end]), tuple(after[first:last])))
        for kind, start, end, first, last in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        if kind != "equal"
    ]
    left = _Evidence(*(sum((edit[field] for edit in edits), Counter[bytes]()) for field in range(4)))
    unmatched, missing = [], []
    for hunk in rejected:
        if _holds(before, _side(hunk.lines, b" +\n")) and not _holds(before, _side(hunk.lines, b" -\n")):
            continue  # upstream has taken it
        for change in replacements(hunk):
            if left.repeats(wanted := _Evidence.of(change)):
                left = left.without(wanted)
            else:
                unmatched.append((hunk, change))
    for hunk, change in unmatched:
        if change.digest in seen and left.rewrites(wanted := _Evidence.of(change)):
            left = left.without(wanted)
        else:
            missing.append(hunk)
    return list(dict.fromkeys(missing))


def _holds(lines: list[bytes], run: tuple[bytes, ...]) -> bool:
    return bool(run) and b"\n%s\n" % b"\n".join(run) in b"\n%s\n" % b"\n".join(lines)
