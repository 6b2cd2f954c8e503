"""The host's half of `guest/runner/turns.py`: gives a container's batches their jobs from the run's pool."""

import dataclasses
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import NamedTuple

from msgspec import structs

from harness.engines.protocol import Job, Mount
from harness.guest.protocol.tests import Plan, Queued, Ran
from harness.jail.jail import Jail
from harness.pool import HOLDING, Widening, share
from harness.store.tracer import note

_FOLDER = "/opt/turns"


class Turns(NamedTuple):
    plan: Plan
    job: Job
    hear: Callable[[object], None]  # it must be given each event of the container


def shares_paths(jail: Jail) -> bool:
    """Whether containers have one /tmp and get copies of their mounts, so that only one can run at a time."""
    return not jail.takes_pins


@contextmanager
def in_turns(jail: Jail, plan: Plan, job: Job, label: str) -> Iterator[Turns]:
    """Outside a pool, the plan keeps all of its jobs."""
    pool, steps, queued = HOLDING.get(), None, 0.0

    def hear(event: object) -> None:
        nonlocal queued
        if isinstance(event, Queued):
            queued = time.monotonic()
        elif isinstance(event, Ran) and 0 <= event.batch < len(plan.batches):
            first, *more = plan.batches[event.batch].names or (plan.suite,)
            waited = max(0.0, time.monotonic() - event.seconds - queued) if event.queued else 0.0
            note(
                "batch", f"{label}: {first}" + (f" and {len(more)} more" if more else ""), event.seconds, waited=waited
            )
        if steps and isinstance(event, Ran) and event.queued:
            steps.step_ended()
        elif steps and isinstance(event, Queued):
            steps.queue(min(max(0, event.batches), len(plan.batches)))

    with ExitStack() as stack:
        if pool is None or plan.jobs == 1 or len(plan.batches) < 2:
            yield Turns(plan, job, hear)
        elif shares_paths(jail):
            yield Turns(dataclasses.replace(plan, jobs=stack.enter_context(share(plan.jobs))), job, hear)
        else:
            folder = stack.enter_context(jail.cache.scratch())
            stack.callback(os.close, file := os.open(folder / "granted", os.O_WRONLY | os.O_CREAT, 0o644))
            steps = stack.enter_context(closing(Widening(pool, lambda: _lengthen(file))))
            mounted = structs.replace(job, mounts=(*job.mounts, Mount(folder, _FOLDER)))
            yield Turns(dataclasses.replace(plan, turns=f"{_FOLDER}/granted"), mounted, hear)


def _lengthen(file: int) -> None:
    """This runs in whichever thread has freed a job. With no grant, the container still runs one batch at a time."""
    with suppress(OSError):
        os.ftruncate(file, os.fstat(file).st_size + 1)
