"""Runs a job's process on this host, and stops all of it at a limit."""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress

from harness.engines.protocol import Exit, Job, Output
from harness.engines.watch import watch


def supervise(argv: list[str], job: Job, output: Output) -> Exit:
    """The command must hold its output open until it ends, and take the job's processes along when it dies."""
    # The empty environment matters: a job can read that of its process 1.
    with subprocess.Popen(
        argv,
        env={},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        umask=0o022,
    ) as process:
        assert process.stdout
        descriptor = process.stdout.fileno()
        try:
            limit = watch(descriptor, lambda: os.read(descriptor, 1 << 16) or None, output, job.limits)
            if limit is None:
                code = process.wait()
                return Exit(code if code >= 0 else 128 - code)
        except BaseException:
            _stop(process.pid, descriptor)
            raise
        _stop(process.pid, descriptor)
        return Exit(128 + signal.SIGKILL, limit)


def _stop(pid: int, descriptor: int) -> None:
    """The pipe closes when the last process is gone."""
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGTERM)
    watch_end = select.poll()
    watch_end.register(descriptor, select.POLLIN)
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline and (not watch_end.poll(100) or os.read(descriptor, 1 << 16)):
        pass
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def interact(argv: list[str]) -> int:
    """On this process's own streams and terminal. Ctrl-C is the shell's to handle."""
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.run(argv, env={}, umask=0o022).returncode
    finally:
        signal.signal(signal.SIGINT, before)
