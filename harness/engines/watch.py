"""Read a job's output until it ends or passes a limit."""

import select
import time
from collections.abc import Callable
from typing import Literal

from harness.engines.protocol import Limits, Output
from harness.interrupt import pause

Limit = Literal["seconds", "silence", "output"]


def watch(descriptor: int, read: Callable[[], bytes | None], output: Output, limits: Limits) -> Limit | None:
    """`read` gives the next piece, or None at the end. The result is the limit that was passed, if one was."""
    started = heard = time.monotonic()
    total = 0
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    while True:
        pause(0)
        if poller.poll(100):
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
