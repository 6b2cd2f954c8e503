"""A dry run of 1,000 recipes that depend on each other, and then of 10,000."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure, harness, timed, write


def _plan(tree: Path, count: int) -> float:
    rng = random.Random(1)
    for number in range(count):
        needs = ", ".join(["gcc", "libc6-dev", *(f"bench/p{n}" for n in rng.sample(range(number), min(number, 3)))])
        recipe = f"name: p{number}\nversion: 1.0\nuses: make\ndepends:\n  build: [{needs}]\ntests: [{{name: t, script: p}}]\n"
        write(tree, {f"recipes/bench/p{number}/recipe.yaml": recipe})
    assert len(harness(tree, "build", "--all", "-n")["ports"]) == count
    return timed(lambda: harness(tree, "build", "--all", "-n"), 3)


def run(folder: Path) -> Iterator[Figure]:
    small, large = _plan(folder / "small", 1000), _plan(folder / "large", 10_000)
    yield Figure("planning 1,000 recipes, seconds", small, 2, True, "warm")
    yield Figure("planning 10,000, over 1,000", large / small, 11, True, f"{large:.1f} s")
