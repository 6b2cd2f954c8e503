"""Makes what a port's tests will need while the port is still being built.

It only fills the cache. Whatever fails here is tried again by the test phase, and is reported there.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from harness.errors import HarnessError
from harness.pool import Pool
from harness.pool_policy import AHEAD
from harness.suites.running.provisions import Piece, Provisions
from harness.suites.running.tasks import Task, Tasks


class Ahead:
    def __init__(self, pool: Pool, provisions: Provisions, pieces: Sequence[Piece]) -> None:
        self.tasks, self._provisions = Tasks(pool), provisions
        self.pieces: dict[str, Task] = {}
        for name, make, after in pieces:
            before = [self.pieces[other] for other in after]
            self.pieces[name] = Task("prepare", name, _unless_failed(before, make), (AHEAD,), before)

    def hand_over(self, provisions: Provisions) -> dict[str, Task]:
        """The tasks, or none if the finished build turns out to need other packages than were expected."""
        with suppress(HarnessError):
            if self._provisions.shared.key == provisions.shared.key:
                provisions.identities = self._provisions.identities
                return self.pieces
        self.tasks.cancel(list(self.pieces.values()))
        return {}


def _unless_failed(before: Sequence[Task], make: Callable[[], object]) -> Callable[[], object]:
    def work() -> object:
        for error in filter(None, (task.error for task in before)):
            raise error
        return make()

    return work


BEGUN: ContextVar[Ahead | None] = ContextVar("begun", default=None)


@contextmanager
def making_ahead(pool: Pool, provisions: Provisions, pieces: Sequence[Piece]) -> Iterator[None]:
    """What is unfinished at the end of the block is stopped."""
    ahead = Ahead(pool, provisions, pieces)
    token = BEGUN.set(ahead)
    try:
        ahead.tasks.add(ahead.pieces.values())
        yield
    finally:
        BEGUN.reset(token)
        ahead.tasks.cancel(list(ahead.pieces.values()))
