"""One changed flag changes every command line. Such lines are one finding, and only the first of them is shown."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from operator import xor

_LEAST_WORDS, _MOST_WORDS = 5, 400


def _forms(line: str) -> Iterator[tuple[int, str]]:
    """A hash of the line's set of words: whole, and with each word left out in turn."""
    words = dict.fromkeys(line.split(None, _MOST_WORDS))
    if _LEAST_WORDS <= len(words) <= _MOST_WORDS:
        whole = reduce(xor, map(hash, words))
        yield whole, ""
        yield from ((whole ^ hash(word), word) for word in words if word[0] == "-")


def flag_edits(old: Collection[str], new: Sequence[str], positions: Sequence[int]) -> dict[str, list[int]]:
    """The new lines, by the flag in which each differs from an old one. An edit of a single line is left out."""
    kept = set(new) if len(positions) > 1 else set(old)
    known = {form: word for line in old if line not in kept for form, word in _forms(line)}
    groups = defaultdict(list)
    for position in positions:
        for form, word in _forms(new[position]):
            if form in known and (before := known[form]) != word:
                edit = f"{before} -> {word}" if before and word else f"{word} was added" if word else f"{before} went"
                groups[edit].append(position)
                break
    return {edit: group for edit, group in groups.items() if len(group) > 1}
