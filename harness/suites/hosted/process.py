"""Runs a program of the host as its user would, on their terminal, and keeps a copy of what it prints."""

import fcntl
import os
import select
import shutil
import signal
import subprocess
import termios
import time
import tty
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from harness.errors import InputError
from harness.guest.runner.process import descendants

Sink = Callable[[bytes], object]
_LOOK_SECONDS = 0.02  # a daemon of the program may hold its output open for ever
_GRACE_SECONDS = 2.0
_MOST_LEFT = 16  # pieces that are read once it has ended


class Stream(NamedTuple):
    ours: int
    theirs: int
    sink: Sink


def show(descriptor: int | None, piece: bytes) -> None:
    """If nobody reads any more, the run goes on to its verdict."""
    with suppress(BrokenPipeError):
        while piece and descriptor is not None:
            select.select([], [descriptor], [])
            with suppress(BlockingIOError):
                piece = piece[os.write(descriptor, piece) :]


def stream_to(descriptor: int | None, copy: Sink, stack: ExitStack) -> Stream:
    """The program sees a terminal if that descriptor is one."""
    if descriptor is not None and os.isatty(descriptor):
        ours, theirs = os.openpty()
        tty.setraw(theirs)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, fcntl.ioctl(descriptor, termios.TIOCGWINSZ, bytes(8)))
    else:
        ours, theirs = os.pipe()
    stack.callback(os.close, ours)
    stack.callback(os.close, theirs)

    def sink(piece: bytes) -> None:
        show(descriptor, piece)
        copy(piece)

    return Stream(ours, theirs, sink)


def follow(
    argv: Sequence[str],
    env: Mapping[str, str],
    streams: Sequence[Stream],
    *,
    stdin: int | None,
    timeout: float | None,
    on_hang: Callable[[int], object],
) -> int | None:
    """The exit status; None if it took too long. `streams` are its output and its errors, or one for both."""
    try:
        child = subprocess.Popen(argv, env=env, stdin=stdin, stdout=streams[0].theirs, stderr=streams[-1].theirs)
    except OSError as error:
        is_there = isinstance(error, FileNotFoundError) and shutil.which(argv[0])
        hint = "its interpreter is missing, or its #! line ends with a carriage return" if is_there else None
        raise InputError(f"cannot start {argv[0]}: {error.strerror}", hint) from None
    sinks, started = {stream.ours: stream.sink for stream in streams}, time.monotonic()

    def read(seconds: float) -> bool:
        for descriptor in (ready := select.select(list(sinks), [], [], seconds)[0]):
            sinks[descriptor](os.read(descriptor, 1 << 16))
        return bool(ready)

    try:
        while child.poll() is None:
            if timeout and time.monotonic() - started > timeout:
                on_hang(child.pid)
                return None
            read(_LOOK_SECONDS)
        return child.returncode
    except KeyboardInterrupt:  # a terminal has told the program too, which may want to tidy up
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE_SECONDS)
        raise
    finally:
        for each in [child.pid, *descendants(child.pid)] if child.poll() is None else ():
            with suppress(ProcessLookupError, PermissionError):
                os.kill(each, signal.SIGKILL)
        child.wait()
        all(read(0) for _ in range(_MOST_LEFT))
