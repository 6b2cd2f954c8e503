"""The one pool of jobs that a run's ports, compilers and tests share. `pool_policy.py` decides who gets them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from harness.interrupt import pause
from harness.pool_policy import PORT, Ledger, Rank, Steps

# Set in a thread for as long as it holds one of the pool's jobs.
HOLDING: ContextVar["Pool | None"] = ContextVar("holding", default=None)


class Pool:
    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self._ledger, self._guard = Ledger(jobs), threading.Lock()

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """What is called on a grant runs inside this block, and so must neither wait nor enter it again."""
        with self._guard:
            yield self._ledger

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Wait for a job, and keep it for the block."""
        token = HOLDING.set(self)
        try:
            self.wait()
            yield
        finally:
            HOLDING.reset(token)
            with self.ledger() as ledger:
                ledger.give_back()

    def wait(self, rank: Rank = (PORT,)) -> None:
        """The caller has a job afterwards even if it is interrupted, so that it can always give one back."""
        granted = threading.Event()
        with self.ledger() as ledger:
            start = ledger.ask(rank, granted.set)
        try:
            while not granted.wait(0.05):
                pause(0)
        except BaseException:
            with self.ledger() as ledger:
                ledger.take(ledger.withdraw(start))
            raise


@contextmanager
def lent() -> Iterator[None]:
    """Leave this thread's job to others while it waits for them. It must hold no lock that they may want."""
    if (pool := HOLDING.get()) is None:
        yield
        return
    token, ended_well = HOLDING.set(None), False
    with pool.ledger() as ledger:
        ledger.give_back()
    try:
        yield
        ended_well = True
    finally:
        HOLDING.reset(token)
        if ended_well:
            pool.wait()
        else:
            with pool.ledger() as ledger:
                ledger.take()


@contextmanager
def downloading() -> Iterator[None]:
    """Leave this thread's job to compilers and tests. It comes back at once, so the caller may hold locks."""
    if (pool := HOLDING.get()) is None:
        yield
        return
    token = HOLDING.set(None)
    with pool.ledger() as ledger:
        ledger.begin_download()
    try:
        yield
    finally:
        HOLDING.reset(token)
        with pool.ledger() as ledger:
            ledger.end_download()


@contextmanager
def share(otherwise: int) -> Iterator[int]:
    """The number of jobs for a program that cannot widen later. `otherwise` is for a thread outside any pool."""
    if (pool := HOLDING.get()) is None:
        yield otherwise
        return
    with pool.ledger() as ledger:
        more = ledger.take_share()
    try:
        yield 1 + more
    finally:
        with pool.ledger() as ledger:
            ledger.give_back(more)


class Widening:
    """The steps of a container, whose thread holds a job. `granted` lets one more of them begin."""

    def __init__(self, pool: Pool, granted: Callable[[], object]) -> None:
        self._pool, self._steps = pool, Steps(granted)

    @property
    def running(self) -> int:
        return self._steps.running

    def queue(self, count: int) -> None:
        with self._pool.ledger() as ledger:
            ledger.queue(self._steps, count)

    def step_ended(self) -> None:
        with self._pool.ledger() as ledger:
            ledger.step_ended(self._steps)

    def close(self) -> None:
        with self._pool.ledger() as ledger:
            ledger.close(self._steps)
