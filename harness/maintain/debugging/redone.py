"""Tells whether an edit makes the change of a hunk that patch rejected. Only then may it take that hunk's place."""

import difflib
import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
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
        return _Evidence(*(have - gone for have, gone in zip(self, used, strict=True)))


@dataclass
class _Edit:
    """One run of lines that the user changed."""

    lines: range  # of the file before; empty where lines were only added
    change: Replacement
    unused: _Evidence


def not_redone(rejected: Iterable[Hunk], old: bytes, new: bytes, seen: Collection[str]) -> list[Hunk]:
    """The hunks that neither the file nor its edit from `old` to `new` is known to hold.

    `seen` has the digests of the replacements that the patches held when the shell opened. Only of those can a
    different change to the same lines be a choice.
    """
    before, after = ([line.strip() for line in text.split(b"\n")] for text in (old, new))
    edits = list(_edits(before, after))
    unmatched, missing = [], []
    for hunk in rejected:
        if _holds(before, _side(hunk.lines, b" +\n")) and not _holds(before, _side(hunk.lines, b" -\n")):
            continue  # upstream has taken it
        near = _near(hunk, before, edits)
        for change in replacements(hunk):
            own, wanted = _of_its_lines(change, before, near), _Evidence.of(change)
            if _together(own).repeats(wanted):
                _use(own, wanted)
            else:
                unmatched.append((hunk, change, own))
    for hunk, change, own in unmatched:
        if change.digest in seen and _together(own).rewrites(wanted := _Evidence.of(change)):
            _use(own, wanted)
        else:
            missing.append(hunk)
    return list(dict.fromkeys(missing))


def _edits(before: list[bytes], after: list[bytes]) -> Iterator[_Edit]:
    for kind, start, end, first, last in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            change = Replacement(tuple(before[start:end]), tuple(after[first:last]))
            yield _Edit(range(start, end), change, _Evidence.of(change))


def _near(hunk: Hunk, before: list[bytes], edits: list[_Edit]) -> list[_Edit]:
    """The edits at the hunk's place, which its rarest lines mark. If the file has none of its lines, any may be."""
    counts = Counter(before)
    known = {line for line in _side(hunk.lines, b" -") if counts[line] and re.search(rb"\w", line)}
    if not known:
        return edits
    fewest, reach = min(counts[line] for line in known), len(hunk.lines)
    marks = [number for number, line in enumerate(before) if line in known and counts[line] == fewest]
    return [edit for edit in edits if any(edit.lines.start - reach <= at < edit.lines.stop + reach for at in marks)]


def _of_its_lines(change: Replacement, before: list[bytes], edits: list[_Edit]) -> list[_Edit]:
    """The edits of the lines that the change replaces, or of their like where upstream has changed them."""
    if not (wanted := [line for line in change.removed if line]):
        return edits
    written_out = set(change.added) - {b""}
    if set(wanted) <= set(before):
        own = [edit for edit in edits if not set(wanted).isdisjoint(edit.change.removed)]
        if not own:
            return []
    else:
        own = [edit for edit in edits if any(difflib.get_close_matches(line, edit.change.removed) for line in wanted)]
    # Lines can be paired in several ways, so one replacement may be several edits.
    return [edit for edit in edits if edit in own or written_out.intersection(edit.change.added)]


def _together(edits: list[_Edit]) -> _Evidence:
    return _Evidence(*(sum((edit.unused[field] for edit in edits), Counter[bytes]()) for field in range(4)))


def _use(edits: list[_Edit], wanted: _Evidence) -> None:
    """One edit answers for one hunk, though another may make the same change elsewhere."""
    for edit in edits:
        edit.unused, wanted = edit.unused.without(wanted), wanted.without(edit.unused)


def _holds(lines: list[bytes], run: tuple[bytes, ...]) -> bool:
    return bool(run) and b"\n%s\n" % b"\n".join(run) in b"\n%s\n" % b"\n".join(lines)
