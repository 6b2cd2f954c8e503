"""The search itself. It knows nothing of what a change is, or of how a set of them is tried.

No change at all is good, and all of them together are bad. A set may also be untestable, as when a new patch does not
apply to the old source.
"""

import itertools
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

T = TypeVar("T", bound=Hashable)
Verdict = Literal["good", "bad", "untestable"]

_MOST_FOR_PAIRS = 6  # in a larger knot, trying all pairs would take too long


class Found(NamedTuple, Generic[T]):
    groups: list[list[T]]  # one of each is needed; the members of a group could not be told apart
    along: list[T]  # needed only to make those testable

    @property
    def changes(self) -> frozenset[T]:
        return frozenset(itertools.chain(*self.groups, self.along))


@dataclass(frozen=True)
class Search(Generic[T]):
    judge: Callable[[Sequence[frozenset[T]]], list[Verdict]]  # it remembers, so asking again costs nothing
    width: int = 1  # how many sets can be tried at once
    narrowed: Callable[[Sequence[T]], None] = lambda suspects: None

    def smallest(self, changes: Sequence[T], cuts: Collection[T] = ()) -> Found[T]:
        """The first trials end after one of the `cuts`, since those are cheap or likely."""
        found, rest, verdict = Found[T]([], []), list(changes), "good"
        while verdict != "bad" and rest:
            fixed = found.changes
            if verdict == "good":
                cleared, group = self._boundary(fixed, rest, cuts)
                found.groups.append(group)
                self.narrowed(group)
            else:
                cleared, group = self._prerequisite(fixed, rest)
                if self._verdict(cleared) == "good":
                    found.groups.append(group)
                else:
                    found.along.extend(group)
            rest, cuts = [each for each in rest if each in cleared], ()
            verdict = self._verdict(found.changes)
        return self._without_spare(found)

    def _verdict(self, changes: frozenset[T]) -> Verdict:
        return self.judge([changes])[0]

    def _boundary(self, cleared: frozenset[T], suspects: list[T], cuts: Collection[T]) -> tuple[frozenset[T], list[T]]:
        """A good set, and the fewest changes that make it bad."""
        while len(suspects) > 1:
            before = len(suspects)
            cleared, suspects = self._halve(cleared, suspects, cuts)
            if len(suspects) == before:  # else what was untestable may now have what it lacked
                cleared, suspects = self._untie(cleared, suspects)
                if len(suspects) == before:
                    break
        return cleared, suspects

    def _halve(self, cleared: frozenset[T], suspects: list[T], cuts: Collection[T]) -> tuple[frozenset[T], list[T]]:
        """A change that makes the set untestable is put off, so that it does not hide those after it."""
        put_off: list[T] = []
        blocked = 0  # so many of the first suspects are known to be untestable together
        while suspects and len(suspects) + len(put_off) > 1:
            self.narrowed([*suspects, *put_off])
            if blocked == 1:
                put_off, suspects, blocked = [*put_off, suspects[0]], suspects[1:], 0
                continue
            known = blocked or len(suspects) + bool(put_off)
            sizes = [size for size in range(1, known) if suspects[size - 1] in cuts][: self.width]
            sizes = sorted({*sizes, *spread(known, self.width - len(sizes))})
            verdicts = dict(zip(sizes, self.judge([cleared.union(suspects[:size]) for size in sizes]), strict=True))
            if bad := min((size for size in sizes if verdicts[size] == "bad"), default=0):
                suspects, put_off, blocked, sizes = suspects[:bad], [], 0, [size for size in sizes if size < bad]
            good = max((size for size in sizes if verdicts[size] == "good"), default=0)
            blocked = max(0, min((size for size in sizes if size > good), default=blocked) - good)
            cleared, suspects = cleared.union(suspects[:good]), suspects[good:]
        return cleared, [*suspects, *put_off]

    def _untie(self, cleared: frozenset[T], knot: list[T]) -> tuple[frozenset[T], list[T]]:
        """None of these can be tried alone, but some may be together."""
        for part in _parts(knot):
            if (verdict := self._verdict(cleared.union(part))) == "bad":
                return cleared, part
            if verdict == "good":
                return cleared.union(part), [each for each in knot if each not in part]
        return cleared, knot

    def _prerequisite(self, fixed: frozenset[T], rest: list[T]) -> tuple[frozenset[T], list[T]]:
        """`fixed` is untestable, and bad with all of the rest. Gives a set that is not bad, and what makes it so."""
        low, high = 0, len(rest)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self._verdict(fixed.union(rest[:middle])) == "bad" else (middle, high)
        return fixed.union(rest[:low]), [rest[low]]

    def _without_spare(self, found: Found[T]) -> Found[T]:
        """What was needed among other changes may not be needed without them."""
        for group in found.groups[1:] if found.along else ():
            if self._verdict(found.changes.difference(group)) == "bad":
                found.groups.remove(group)
        for change in found.along[::-1]:
            if self._verdict(found.changes - {change}) == "bad":
                found.along.remove(change)
        return found


def spread(length: int, parts: int) -> set[int]:
    """Up to `parts` places, evenly between 0 and `length`."""
    return {length * step // (parts + 1) for step in range(1, parts + 1)} - {0}


def _parts(knot: list[T]) -> Iterator[list[T]]:
    yield from ([each for each in knot if each != without] for without in knot)
    if 3 < len(knot) <= _MOST_FOR_PAIRS:
        yield from map(list, itertools.combinations(knot, 2))
