"""Runs a test process on a terminal, which is also its channel.

On a terminal, programs flush each line. The witness writes to the same one, so its events arrive in order with the
marks of the tests, whatever a test runner captures.
"""

import os
import select
import signal
import subprocess
import threading
import time
import tty
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..protocol.tests import CHANNEL
from ..protocol.wire import Refusal, line_of
from .channel import Channel
from .tracker import EVENTS, Tracker


@dataclass(frozen=True)
class _Exited:
    """A daemon of the test may hold the terminal for ever, so the end is an event and not the end of the file."""


def follow(
    argv: Sequence[str], cwd: str, env: dict[str, str], tracker: Tracker, limit: float, tick: Callable[[], None]
) -> int | None:
    """Feed the tracker, and return the exit status; None if a test took longer than `limit` seconds."""
    ours, theirs = os.openpty()
    try:
        tty.setraw(theirs)
        # The witness passes on the validation layer's errors, which would otherwise be printed as well.
        env = {**env, CHANNEL: os.ttyname(theirs), "VK_KHRONOS_VALIDATION_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_IGNORE"}
        try:
            child = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs, start_new_session=True
            )
        except OSError as error:
            raise Refusal(f"cannot start {argv[0]} in {cwd}: {error.strerror}") from None
        reaper = threading.Thread(target=_reap, args=(child, theirs), daemon=True)
        reaper.start()
        in_time = _read(ours, child, tracker, limit, tick)
        reaper.join()
        return child.returncode if in_time else None
    finally:
        os.close(ours)
        os.close(theirs)


def _kill(child: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def _reap(child: "subprocess.Popen[bytes]", terminal: int) -> None:
    child.wait()
    _kill(child)
    os.set_blocking(terminal, True)
    os.write(terminal, line_of(_Exited()).encode())


def _read(
    terminal: int, child: "subprocess.Popen[bytes]", tracker: Tracker, limit: float, tick: Callable[[], None]
) -> bool:
    exited, in_time = threading.Event(), True

    def hear(event: object) -> None:
        if isinstance(event, _Exited):
            exited.set()
        tracker.hear(event)

    channel = Channel((*EVENTS, _Exited), hear, tracker.line)
    while not exited.is_set():
        left = tracker.span.began + limit - time.monotonic()
        if in_time and left <= 0 and child.returncode is None:
            in_time = False
            _kill(child)
        if select.select([terminal], [], [], max(left, 0.1))[0]:
            channel(os.read(terminal, 1 << 16))
            tick()
    channel.close()
    return in_time


def capture(argv: Sequence[str], cwd: str, env: dict[str, str], limit: float) -> bytes:
    """The standard output of a command that lists cases."""
    try:
        done = subprocess.run(argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=limit)
    except OSError as error:
        raise Refusal(f"cannot start {argv[0]} in {cwd}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise Refusal(f"listing the cases took more than {limit:g} s") from None
    if done.returncode:
        lines = (done.stdout + done.stderr).decode(errors="replace").split("\n")[-30:]
        raise Refusal("\n".join([f"listing the cases ended with exit status {done.returncode}", *lines]))
    return done.stdout
