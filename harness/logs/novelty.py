"""Which lines of a log are really new: not in the other log in any order, and not pieces of its lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from harness.logs.masks import WIDTH, is_progress, masked

_FREE_PIECE = 16  # a shorter piece must be the start or the end of a line
_BUDGET = 400_000_000  # characters searched; past it a torn line counts as new, and the time stays linear


def new_positions(old: Sequence[str], new: Sequence[str], ignore: Iterable[str] = ()) -> list[int]:
    before, after = Counter(old), Counter(new)
    came, went = list(after - before), list(before - after)
    if not came:
        return []
    keys = dict(zip(came, masked(came), strict=True))
    went_keys = set(masked(went))
    strange = [line for line in came if line not in before and keys[line] not in went_keys]
    strange = [line for line in strange if not is_progress(keys[line])]
    for pattern in map(re.compile, ignore):
        strange = [line for line in strange if not pattern.search(line)]
    if strange:  # only now is it worth masking the lines that both logs have
        known = set(masked([line for line in before if line in after]))
        strange = [line for line in strange if keys[line] not in known]
    pieces = _Pieces(sorted(went_keys), keys.values())
    fresh = {line for line in strange if not pieces.make_up(keys[line])}
    return [position for position, line in enumerate(new) if line in fresh]


class _Pieces:
    """Parallel jobs write into each other's lines. No text is gained or lost by that; it is only cut elsewhere."""

    def __init__(self, lost: Sequence[str], gained: Iterable[str]) -> None:
        self._lost = "\n" + "\n".join(key for key in lost if len(key) <= WIDTH) + "\n"
        self._gained = "\n".join(gained)
        self._budget = _BUDGET

    def make_up(self, key: str) -> bool:
        if len(key) > WIDTH or len(self._lost) < 3:
            return False
        rest, previous, pieces = key, -1, 0
        while rest and pieces < 4 + len(key) // 100 and self._budget > 0:
            size = self._longest(rest)
            piece, rest = rest[:size], rest[size:]
            at = self._place(piece) if piece else -1
            if at < 0:
                return False
            start = self._lost.rfind("\n", 0, at + 1)
            # Two pieces of one line: something between them was taken out, which is no news only if it went elsewhere.
            line = self._line(start)
            head = key[: len(key) - len(rest) - len(piece)]
            if head and line.startswith(head) and line.endswith(piece + rest) and len(line) > len(key):
                return self._survives(line[len(head) : len(line) - len(piece + rest)])
            if start == previous:
                return False
            previous, pieces = start, pieces + 1
        if rest:
            return False
        return pieces > 1 or self._remainder_survives(key, previous)

    def _place(self, piece: str) -> int:
        for anchored in (f"\n{piece}", f"{piece}\n"):
            if (at := self._lost.find(anchored)) >= 0:
                return at
        return self._lost.find(piece) if len(piece) >= _FREE_PIECE else -1

    def _remainder_survives(self, key: str, start: int) -> bool:
        """A part of an old line is no news only if the other part is in the new log too."""
        head, _, tail = self._line(start).partition(key)
        return self._survives(head[-_FREE_PIECE:]) and self._survives(tail[:_FREE_PIECE])

    def _line(self, start: int) -> str:
        return self._lost[start + 1 : self._lost.find("\n", start + 1)]

    def _survives(self, text: str) -> bool:
        self._budget -= len(self._gained)
        return text in self._gained

    def _longest(self, text: str) -> int:
        low, high = 0, len(text)
        while low < high:
            middle = (low + high + 1) // 2
            self._budget -= len(self._lost)
            low, high = (middle, high) if text[:middle] in self._lost else (low, middle - 1)
        return low
