"""How `precision` gets from all its changes to one line, for many tests at once.

Each test has a search of its own, which yields the changes that it wishes for next and is sent the result. Wishes that
agree about the modules which their tests share are granted by one run.
"""

import itertools
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from harness.guest.protocol.precision import Change, Setting
from harness.guest.protocol.tests import Result

T = TypeVar("T")
_MOST_RANGES = 3000  # of wishes that are joined: a variable of the environment may hold 128 KiB


class Place(NamedTuple):
    change: Change
    module: str
    number: int


class Wish(NamedTuple):
    everywhere: tuple[Change, ...]
    modules: dict[str, tuple[tuple[Change, range], ...]]  # a module with no range must stay as it is

    @staticmethod
    def of(places: Sequence[Place], modules: Iterable[str]) -> "Wish":
        """`places` are in order, with no gap in a module."""
        ranges: dict[str, tuple[tuple[Change, range], ...]] = dict.fromkeys(modules, ())
        for (change, module), group in itertools.groupby(places, lambda place: (place.change, place.module)):
            numbers = [place.number for place in group]
            ranges[module] += ((change, range(numbers[0], numbers[-1] + 1)),)
        return Wish((), ranges)

    @property
    def setting(self) -> Setting:
        ranges = {(module, change): some for module, own in self.modules.items() for change, some in own}
        return Setting(self.everywhere, ranges)

    def can_join(self, other: "Wish") -> bool:
        agree = all(self.modules.get(module, own) == own for module, own in other.modules.items())
        if self.everywhere != other.everywhere or not agree:
            return False
        added = sum(len(own) for module, own in other.modules.items() if module not in self.modules)
        return not added or added + sum(map(len, self.modules.values())) <= _MOST_RANGES


Search = Generator[Wish, Result, T]


def tipping_place(places: list[Place], turns: Callable[[list[Place]], Search[bool]]) -> Search[int]:
    """The index of a place that turns the verdict when it is added to those before it. All of them together do."""
    low, high = 0, len(places)
    while high - low > 1:
        middle = _cut(places, low, high)
        low, high = (low, middle) if (yield from turns(places[:middle])) else (middle, high)
    return low


def _cut(places: Sequence[Place], low: int, high: int) -> int:
    """Between kinds of change, else between modules. So most modules stay as the driver has compiled them before."""
    for depth in (1, 2):
        if cuts := [at for at in range(low + 1, high) if places[at - 1][:depth] != places[at][:depth]]:
            return cuts[len(cuts) // 2]
    return (low + high) // 2


def run_together(
    searches: Mapping[str, Search[T]], run: Callable[[list[str], Setting], Mapping[str, Result]]
) -> dict[str, T]:
    """What each search returns. Changes to all modules come first, so that the narrowing is done in step."""
    wishes: dict[str, Wish] = {}
    ends: dict[str, T] = {}

    def advance(name: str, result: Result | None) -> None:
        try:
            wishes[name] = searches[name].send(result) if result else next(searches[name])
        except StopIteration as stop:
            ends[name] = stop.value

    for name in searches:
        advance(name, None)
    while wishes:
        due = [name for name, wish in wishes.items() if wish.everywhere] or list(wishes)
        for wish, names in _joined({name: wishes.pop(name) for name in due}):
            results = run(names, wish.setting)
            for name in names:
                advance(name, results[name])
    return ends


def _joined(wishes: Mapping[str, Wish]) -> list[tuple[Wish, list[str]]]:
    groups: list[tuple[Wish, list[str]]] = []
    for name, wish in wishes.items():
        group = next((group for group in groups if group[0].can_join(wish)), None)
        if not group:
            groups.append(group := (Wish(wish.everywhere, {}), []))
        group[0].modules.update(wish.modules)
        group[1].append(name)
    return groups
