"""A cheap choice of tests that covers all that the whole does."""

import heapq
from collections import Counter
from collections.abc import Hashable, Mapping, Set


def cheapest_cover(covers: Mapping[str, Set[Hashable]], costs: Mapping[str, float], given: Set[str]) -> set[str]:
    """The usual greedy choice, with `given` in it. None of the others can be dropped without a loss."""
    done: set[Hashable] = set().union(*(covers[name] for name in given))
    queue = [(costs[name] / len(own), name) for name, own in covers.items() if own and name not in given]
    heapq.heapify(queue)
    chosen: list[str] = []
    while queue:
        price, name = heapq.heappop(queue)
        if not (new := len(covers[name] - done)):
            continue
        if costs[name] / new > price:  # it has become dearer since it was queued
            heapq.heappush(queue, (costs[name] / new, name))
        else:
            chosen.append(name)
            done |= covers[name]
    kept = {*given, *chosen}
    times = Counter(part for name in kept for part in covers[name])
    for name in sorted(chosen, key=lambda name: -costs[name]):
        if all(times[part] > 1 for part in covers[name]):
            times.subtract(covers[name])
            kept.remove(name)
    return kept
