"""Read a job's output until it ends or passes a limit."""

import select
import time
from collections.abc import Callable

from harness.engines.guard import Guard
from harness.engines.protocol import Limit, Limits, Output
from harness.interrupt import pause


def watch(
    descriptor: int, read: Callable[[], bytes | None], output: Output, limits: Limits, guard: Guard
) -> Limit | None:
    """`read` gives the next piece, or None at the end. The result is the limit for which the job must be stopped."""
    started = heard = time.monotonic()
    total = 0
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    while True:
        pause(0)
        if poller.poll(min(100, 1000 * guard.due_in())):
            piece = read()
            if piece is None:
                return None
            heard, total = time.monotonic(), total + len(piece)
            output(piece)
        now = time.monotonic()
        if limits.output is not None and total > limits.output:
            return "output"
        if limits.seconds is not None and now - started > limits.seconds:
            return "seconds"
        if limits.silence is not None and now - heard > limits.silence:
            return "silence"
        if limit := guard.check():
            return limit
