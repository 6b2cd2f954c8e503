"""Signals reach the main thread alone. It sets `INTERRUPTED`, and the other threads then stop as it did."""

import threading

INTERRUPTED = threading.Event()


def pause(seconds: float) -> None:
    if INTERRUPTED.wait(seconds):
        raise KeyboardInterrupt
