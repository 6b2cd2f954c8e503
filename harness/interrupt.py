"""Signals reach the main thread alone. A run passes them on to its other threads through a flag of its own."""

import threading
from contextvars import ContextVar

# Set in each thread that works for a run. Elsewhere there is no flag, and a signal arrives by itself.
STOP: ContextVar[threading.Event] = ContextVar("stop")


def pause(seconds: float) -> None:
    """Wait, or raise KeyboardInterrupt once this thread's run has been interrupted."""
    if STOP.get(threading.Event()).wait(seconds):
        raise KeyboardInterrupt
