"""Runs a test process on a terminal.

On a terminal, programs flush each line. The witness and the validation layer write to the same one, so their
records arrive in order with the marks of the tests, whatever a test runner captures.
"""

import os
import re
import select
import signal
import subprocess
import threading
import time
import tty
from collections.abc import Callable, Sequence
from contextlib import suppress

from .messages import SuiteError
from .tracker import Tracker

_RECORD = re.compile(rb"\x1ewitness\t([^\n]*)\n")
_END = b"\x1ewitness\tend\n"
_MAX_LINE = 1 << 20


def follow(
    argv: Sequence[str], cwd: str, env: dict[str, str], tracker: Tracker, limit: float, tick: Callable[[], None]
) -> int | None:
    """Feed the tracker, and return the exit status; None if a test took longer than `limit` seconds."""
    ours, theirs = os.openpty()
    try:
        tty.setraw(theirs)
        channel = os.ttyname(theirs)
        env = {**env, "HARNESS_CHANNEL": channel, "VK_KHRONOS_VALIDATION_LOG_FILENAME": channel}
        try:
            child = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs, start_new_session=True
            )
        except OSError as error:
            raise SuiteError(f"cannot start {argv[0]} in {cwd}: {error.strerror}") from None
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
    """A daemon of the test may hold the terminal for ever, so the end is a record and not the end of the file."""
    child.wait()
    _kill(child)
    os.set_blocking(terminal, True)
    os.write(terminal, _END)


def _read(
    terminal: int, child: "subprocess.Popen[bytes]", tracker: Tracker, limit: float, tick: Callable[[], None]
) -> bool:
    pending, in_time = b"", True
    while True:
        left = tracker.since + limit - time.monotonic()
        if in_time and left <= 0 and child.returncode is None:
            in_time = False
            _kill(child)
        if not select.select([terminal], [], [], max(left, 0.1))[0]:
            continue
        *lines, rest = os.read(terminal, 1 << 16).split(b"\n")
        for line in lines:
            pending += line + b"\n"
            record = _RECORD.search(pending)
            if not record:
                tracker.line(pending.decode(errors="replace"))
                pending = b""
                continue
            pending = pending[: record.start()]  # a record may arrive in the middle of a line
            if record[0] == _END:
                if pending:
                    tracker.line(pending.decode(errors="replace"))
                return in_time
            tracker.witness(record[1].decode(errors="replace"))
        pending += rest
        if len(pending) > _MAX_LINE:
            pending = pending[:1000] + pending[-2000:]
        tick()


def capture(argv: Sequence[str], cwd: str, env: dict[str, str], limit: float) -> str:
    """The standard output of a command that lists cases."""
    try:
        done = subprocess.run(argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=limit)
    except OSError as error:
        raise SuiteError(f"cannot start {argv[0]} in {cwd}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise SuiteError(f"listing the cases took more than {limit:g} s") from None
    if done.returncode:
        lines = (done.stdout + done.stderr).decode(errors="replace").splitlines()[-30:]
        raise SuiteError("\n".join([f"listing the cases ended with exit status {done.returncode}", *lines]))
    return done.stdout.decode("utf-8-sig", errors="replace")
