"""A cheap choice of tests that covers what the whole does."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Set
from typing import TypeVar

Part = TypeVar("Part", bound=Hashable)


def cheapest_cover(
    covers: Mapping[str, Set[Part]],
    costs: Mapping[str, float],
    given: Set[str],
    weight: Callable[[Part], float] = lambda _: 1,
    share: float = 1,
) -> set[str]:
    """The usual greedy choice, with `given` in it, up to that share of the weight. None in it adds nothing."""
    done: set[Part] = set().union(*(covers[name] for name in given))
    rest: set[Part] = set().union(*covers.values()) - done
    lacking = math.fsum(map(weight, rest))
    spare = (1 - share) * (lacking + math.fsum(map(weight, done)))
    queue = [(0.0, name) for name in sorted(covers) if name not in given]
    chosen: list[str] = []
    while queue and (share == 1 or lacking > spare):
        price, name = heapq.heappop(queue)
        if not (gain := math.fsum(map(weight, covers[name] - done))):
            continue
        if costs[name] / gain > price:  # it has become dearer since it was queued
            heapq.heappush(queue, (costs[name] / gain, name))
        else:
            chosen.append(name)
            done |= covers[name]
            lacking -= gain
    kept = {*given, *chosen}
    times = Counter(part for name in kept for part in covers[name])
    for name in sorted(chosen, key=lambda name: -costs[name]):
        if all(times[part] > 1 for part in covers[name]):
            times.subtract(covers[name])
            kept.remove(name)
    return kept
