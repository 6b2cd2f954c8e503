"""What earlier runs say of one suite on one driver: which of its tests may be left out, and which go first."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

from harness.guest.protocol.tests import Batch

T = TypeVar("T")
FAILED_BEFORE, REACHED, NEW, UNTOUCHED = range(4)


@dataclass(frozen=True, kw_only=True)
class Guide:
    known: Collection[str] = ()  # the tests of the last full run
    failed: Collection[str] = ()
    reached: Collection[str] = ()  # by the change since that run
    seconds: Mapping[str, float] = field(default_factory=dict)
    narrows: bool = False  # the untouched tests are left out
    keeps_order: bool = False  # a test has failed because of an earlier batch, so the order decides the verdict

    def rank(self, name: str) -> int:
        """The lower, the likelier it is to fail."""
        if name in self.failed:
            return FAILED_BEFORE
        return REACHED if name in self.reached else UNTOUCHED if name in self.known else NEW

    @property
    def has_suspects(self) -> bool:
        """Whether the suite should start before the others."""
        return bool(self.failed or self.reached)

    def leaves_out(self, name: str) -> bool:
        return self.narrows and self.rank(name) == UNTOUCHED

    def narrowed(self, batches: Sequence[Batch]) -> list[Batch]:
        """A test shares its process only with tests that do so in a full run. Linked tests are never parted."""
        found = []
        for batch in batches:
            if names := tuple(name for name in batch.names if not self.leaves_out(name)):
                found.append(batch if batch.linked else Batch(names, env=batch.env))
        return found

    def in_order(self, batches: Sequence[Batch], jobs: int) -> list[Batch]:
        """Those likeliest to fail, and among equals the longest, so that no core is left alone with it at the end."""
        if self.keeps_order:
            return list(batches)
        usual = sum(self.seconds.values()) / max(1, len(self.seconds))

        def place(batch: Batch) -> tuple[bool, int, float]:
            seconds = sum(self.seconds.get(name, usual) for name in batch.names)
            return batch.linked, min(map(self.rank, batch.names), default=NEW), -seconds if jobs > 1 else 0

        return sorted(batches, key=place)


class Guides:
    """Those of a port's suites, and what they are made from. The suites may run side by side."""

    def __init__(self) -> None:
        self._guides: dict[tuple[str, str | None], Guide] = {}
        self._made: dict[str, object] = {}
        self._guard = threading.RLock()

    def give(self, suite: str, driver: str | None, guide: Guide) -> None:
        self._guides[suite, driver] = guide

    def of(self, suite: str, driver: str | None) -> Guide:
        return self._guides.get((suite, driver)) or Guide()

    def once(self, name: str, make: Callable[[], T]) -> T:
        with self._guard:
            if name not in self._made:
                self._made[name] = make()
            return cast(T, self._made[name])
