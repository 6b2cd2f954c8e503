"""Runs a job's process on this host, and stops all of it at a limit."""

import errno
import os
import select
import signal
import subprocess
import termios
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness.engines.guard import Guard, Temporary
from harness.engines.protocol import Exit, Job, Limit, Output
from harness.engines.relay import exit_status, on_terminal, relay
from harness.engines.watch import watch

DEFAULT_SIGNALS = ("/usr/bin/env", "--default-signal")  # or a job would ignore those that its caller does


class Launch(Struct, frozen=True):
    """The command must hold its output open until it ends, and take the job's processes along when it dies."""

    argv: list[str]
    disks: list[Path]  # where the job writes
    temporary: Temporary
    descriptors: tuple[int, ...] = ()  # for the command to inherit


def supervise(launch: Launch, job: Job, output: Output) -> Exit:
    guard = Guard(job.limits, launch.disks, launch.temporary)
    with _start(launch, subprocess.DEVNULL, subprocess.PIPE, subprocess.STDOUT) as process:
        assert process.stdout
        pipe = process.stdout.fileno()
        return _see_through(process, pipe, guard, lambda: watch(pipe, lambda: _read(pipe), output, job.limits, guard))


def with_own_terminal(job: Job) -> Job:
    """Job control needs the terminal that `interact` makes to be the controlling one of the job's session."""
    return replace(job, argv=("/usr/bin/setsid", "--ctty", "--wait", *job.argv)) if on_terminal() else job


def interact(launch: Launch, job: Job) -> int:
    guard = Guard(job.limits, launch.disks, launch.temporary)
    with ExitStack() as near:
        with ExitStack() as far:
            streams = _Streams(near, far)
            process = _start(launch, *streams.far_ends)
        with process:
            ended = _see_through(process, streams.outputs[0], guard, lambda: relay(streams, guard))
    return exit_status(ended, job.limits)


class _Streams:
    """A new terminal where the user has one, and else pipes. Each end is closed with the stack of its side."""

    def __init__(self, near: ExitStack, far: ExitStack) -> None:
        self._input_end, self._terminal = near.enter_context(ExitStack()), on_terminal()

        def pair(ends: tuple[int, int], first: ExitStack, second: ExitStack) -> tuple[int, int]:
            first.callback(os.close, ends[0])
            second.callback(os.close, ends[1])
            return ends

        if self._terminal:
            self.input, their_input = output, their_output = pair(os.openpty(), near, far)
            termios.tcsetattr(their_input, termios.TCSANOW, termios.tcgetattr(0))
            self.resize(os.get_terminal_size(1))
        else:
            their_input, self.input = pair(os.pipe(), far, self._input_end)
            output, their_output = pair(os.pipe(), near, far)
        errors, their_errors = (output, their_output) if self._terminal and os.isatty(2) else pair(os.pipe(), near, far)
        os.set_blocking(self.input, False)
        self.outputs = tuple(dict.fromkeys((output, errors)))
        self.far_ends = their_input, their_output, their_errors

    def read(self, descriptor: int) -> tuple[bytes, bytes] | None:
        if (piece := _read(descriptor)) is None:
            return None
        return (piece, b"") if descriptor == self.outputs[0] else (b"", piece)

    def write(self, data: bytes) -> int:
        return os.write(self.input, data)

    def end_input(self) -> None:
        if self._terminal:
            self.write(b"\x04")
        self._input_end.close()

    def resize(self, size: os.terminal_size) -> None:
        termios.tcsetwinsize(self.input, (size.lines, size.columns))


def _start(launch: Launch, stdin: int, stdout: int, stderr: int) -> subprocess.Popen[bytes]:
    # The empty environment matters: a job can read that of its process 1. The new session has no /dev/tty.
    return subprocess.Popen(
        launch.argv,
        env={},
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        pass_fds=launch.descriptors,
        start_new_session=True,
        umask=0o022,
    )


def _see_through(process: subprocess.Popen[bytes], output: int, guard: Guard, wait: Callable[[], Limit | None]) -> Exit:
    try:
        guard.follow(process.pid)
        if (limit := wait()) is None:
            code = process.wait()
            return Exit(code if code >= 0 else 128 - code, guard.passed())
    except BaseException:
        _stop(process.pid, output)
        raise
    _stop(process.pid, output)
    return Exit(128 + signal.SIGKILL, limit)


def _read(descriptor: int) -> bytes | None:
    try:
        return os.read(descriptor, 1 << 16) or None
    except BlockingIOError:
        return b""
    except OSError as error:
        if error.errno != errno.EIO:  # which is how a terminal ends
            raise
        return None


def _stop(pid: int, descriptor: int) -> None:
    """The output closes when the last process is gone."""
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGTERM)
    watch_end = select.poll()
    watch_end.register(descriptor, select.POLLIN)
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline and (not watch_end.poll(100) or _read(descriptor) is not None):
        pass
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
