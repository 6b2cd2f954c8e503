"""Joins a job's streams to this process's own.

The job never holds the user's terminal: with it, recipe code could type into the user's shell, or read what is typed.
"""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from harness.engines.guard import Guard
from harness.engines.limits import overrun
from harness.engines.protocol import Exit, Limit, Limits

_PIECE = select.PIPE_BUF  # what a descriptor that is ready takes without blocking


class Streams(Protocol):
    """The near ends of a job's standard streams."""

    input: int
    outputs: tuple[int, ...]

    def read(self, descriptor: int) -> tuple[bytes, bytes] | None:
        """What has come of standard output and of standard error, or None at that descriptor's end."""

    def write(self, data: bytes) -> int: ...

    def end_input(self) -> None: ...

    def resize(self, size: os.terminal_size) -> None: ...


def on_terminal() -> bool:
    """Whether the job is to have a terminal. A terminal would change the bytes of a pipe on either side."""
    return os.isatty(0) and os.isatty(1)


def relay(streams: Streams, guard: Guard) -> Limit | None:
    """Until the job's output ends, or the job must be stopped for the limit that is returned."""
    terminal, outputs = on_terminal(), set(streams.outputs)
    size, pending, listening = None, b"", True
    with _raw(terminal):
        while outputs:
            if terminal and (now := os.get_terminal_size(1)) != size:
                size = now
                streams.resize(now)
            # Input is read only as fast as the job takes it, and never holds up the job's output.
            readers, writers = [*outputs, *([0] if listening and not pending else [])], [streams.input] * bool(pending)
            readable, writable, _ = select.select(readers, writers, [], guard.due_in())
            for descriptor in outputs.intersection(readable):
                if pieces := streams.read(descriptor):
                    for target, piece in zip((sys.stdout, sys.stderr), pieces, strict=True):
                        target.buffer.write(piece)
                        target.flush()
                else:
                    outputs.remove(descriptor)
            try:
                if writable:
                    pending = pending[streams.write(pending) :]
                elif 0 in readable and not (pending := os.read(0, _PIECE)):
                    raise EOFError
            except BlockingIOError:
                pass
            except (EOFError, OSError):  # either side has closed
                pending, listening = b"", False
                with suppress(OSError):
                    streams.end_input()
            if limit := guard.check():
                return limit
    return None


def exit_status(ended: Exit, limits: Limits) -> int:
    """For the user at the other end, who has no log in which to find the reason."""
    if found := overrun(ended, limits):
        print(f"=>> {found.reason}; {found.remedy}", file=sys.stderr)
    return ended.code


@contextmanager
def _raw(terminal: bool) -> Iterator[None]:
    """Every key, Ctrl-C too, is for the job's own terminal to interpret."""
    if not terminal:
        yield
        return
    settings = termios.tcgetattr(0)
    try:
        tty.setraw(0, termios.TCSADRAIN)
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)
