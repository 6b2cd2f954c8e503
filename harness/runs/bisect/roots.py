"""Pairs the roots of two locks: for each list of wanted packages, what it holds in the good run and in the bad."""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from harness.jail.drivers import DRIVERS
from harness.jail.locks import Pins, request_of
from harness.runs.bisect.relations import Root
from harness.store.records import DebianPackage

_OF_DRIVERS = {name.partition("/")[0] for driver in DRIVERS.values() for name in driver.install}
_MOST_BETWEEN = 6  # a recipe with some of the edits to so many dependencies still finds its root


class Pair(NamedTuple):
    request: str
    old: Root
    new: Root
    # Unless both runs had this very root: it holds these and what they depend on, from whichever side has them.
    seeds: frozenset[str] | None = None
    compared: bool = True  # whether both sides are real, so that a difference is a change

    @property
    def differing(self) -> Iterator[tuple[DebianPackage | None, DebianPackage | None]]:
        names = self.old.keys() | self.new.keys() if self.seeds is None else self.old.keys() & self.new.keys()
        return (
            (self.old.get(name), self.new.get(name))
            for name in sorted(names)
            if self.old.get(name) != self.new.get(name)
        )


def driver_words(request: str) -> set[str]:
    return {word for word in request.split() if word.partition("/")[0] in _OF_DRIVERS}


def _by_name(packages: tuple[DebianPackage, ...]) -> Root:
    return {package.name: package for package in packages}


def compared(old: Pins, new: Pins) -> Iterator[Pair]:
    """A root whose list of wanted packages changed is compared with the nearest, but never with another driver's."""
    yield from (Pair(request, _by_name(old[request]), _by_name(new[request])) for request in old if request in new)
    gone, come = ([r for r in one if r not in other and ":" not in r] for one, other in ((old, new), (new, old)))
    near = sorted(
        (len(set(a.split()) ^ set(b.split())), a, b) for a in gone for b in come if driver_words(a) == driver_words(b)
    )
    for _, first, second in near:
        if first in gone and second in come:
            gone.remove(first)
            come.remove(second)
            before, after = _by_name(old[first]), _by_name(new[second])
            yield Pair(first, before, after, frozenset(before))
            yield Pair(second, before, after, frozenset(after))
            for names in _between(set(first.split()), set(second.split())):
                if (request := request_of(names)) not in (*old, *new):
                    seeds = frozenset(before.keys() & after.keys() | {name.partition("/")[0] for name in names})
                    yield Pair(request, before, after, seeds, compared=False)


def _between(first: set[str], second: set[str]) -> Iterator[set[str]]:
    differing = sorted(first ^ second)
    for size in range(len(differing) + 1) if len(differing) <= _MOST_BETWEEN else ():
        yield from ((first & second).union(some) for some in itertools.combinations(differing, size))


def alone(own: Pins, other: Pins, swaps: Mapping[DebianPackage, DebianPackage], *, is_old: bool) -> Iterator[Pair]:
    """Roots that only one run had. The other's side is guessed from how the same packages changed elsewhere."""
    spare = {package.name: package for request, root in other.items() if ":" not in request for package in root}
    for request, packages in own.items():
        real, guessed = _by_name(packages), spare | {p.name: swaps.get(p, p) for p in packages}
        old, new = (real, guessed) if is_old else (guessed, real)
        yield (
            Pair(request, old, new, frozenset(real), compared=False)
            if ":" not in request
            else Pair(request, real, real)
        )
