"""Runs a program of `guest/` with the host's own Python and libraries, for a probe that installs nothing."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import msgspec

from harness.engines.protocol import Exit
from harness.jail.guest import Answers
from harness.store.cache import Cache


def call_on_host(
    cache: Cache,
    program: str,
    request: object,
    answers: Answers,
    *,
    seconds: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Exit:
    """As `call_guest`, with no container. `env` is added to this process's variables."""
    with cache.scratch() as folder:
        (folder / "request.json").write_bytes(msgspec.json.encode(request))
        argv = [sys.executable, "-m", f"harness.guest.{program}", str(folder / "request.json")]
        variables = {**os.environ, **(env or {})}
        try:
            done = subprocess.run(
                argv, cwd=cwd, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=seconds
            )
            said, ended = done.stdout, Exit(done.returncode)
        except subprocess.TimeoutExpired as expired:
            said, ended = expired.stdout or b"", Exit(128 + signal.SIGKILL, "seconds")
    answers.output(said)
    return answers.close(ended)
