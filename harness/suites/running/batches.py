"""Which of a suite's tests run, and in which processes. Neither depends on the machine or on -j."""

from collections.abc import Collection

from harness.guest.protocol.tests import Batch
from harness.recipe.schema import Suite
from harness.suites.choose import by_shard
from harness.suites.runners.table import batch_size


def of_shard(suite: Suite, names: list[str], linked: Collection[str], shard: tuple[int, int] | None) -> list[str]:
    """Linked tests go to one shard, under the name of the first."""
    first = next((name for name in names if name in linked), "")
    ours = set(by_shard(suite.name, [name for name in names if name not in linked or name == first], shard))
    return [name for name in names if (first if name in linked else name) in ours]


def in_batches(suite: Suite, names: list[str], linked: Collection[str]) -> list[Batch]:
    free, last = [name for name in names if name not in linked], tuple(name for name in names if name in linked)
    size = batch_size(suite) or len(free) or 1
    batches = [Batch(tuple(free[at : at + size])) for at in range(0, len(free), size)]
    return [*batches, Batch(last, linked=True)] if last else batches
