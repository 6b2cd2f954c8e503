"""Starts a display server, and ends it."""

import os
import select
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..protocol.wire import Refusal
from .servers import SERVERS

START_SECONDS = 60


def check_driver(kind: str, env: dict[str, str]) -> None:
    """Refuse a suite whose driver cannot present on its display. Programs say that badly, or only skip."""
    argv = [sys.executable, "-I", "-S", str(Path(__file__).with_name("surfaces.py"))]
    listed = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if listed.returncode == 0 and not set(listed.stdout.split()).intersection(surfaces := SERVERS[kind].surfaces):
        name = env["HARNESS_DRIVER"]
        raise Refusal(
            f"the driver {name} cannot present on {kind}: it has no {' or '.join(surfaces)}. Choose another "
            f"`display:`, or leave the driver out with `drivers: {{{name}: REASON}}`"
        )


@contextmanager
def display(kind: str | None) -> Iterator[dict[str, str]]:
    """The variables that lead to a new server. It gets none of a suite's, which may preload libraries."""
    if kind is None:
        yield {}
        return
    server = SERVERS[kind]
    with tempfile.TemporaryDirectory(prefix="display-", ignore_cleanup_errors=True) as folder:
        log = Path(folder, "log")
        with log.open("wb") as errors:
            child = subprocess.Popen(
                ["sh", "-ec", server.script],
                cwd=folder,
                env={"PATH": "/usr/bin:/bin", "HOME": folder, "XDG_RUNTIME_DIR": folder},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            )
        with child:
            try:
                assert child.stdout
                in_time = select.select([child.stdout], [], [], START_SECONDS)[0]
                if not (line := child.stdout.readline().decode().strip() if in_time else ""):
                    said = log.read_text(errors="replace").splitlines()[-15:]
                    when = "" if in_time else f" within {START_SECONDS} s"
                    raise Refusal("\n".join([f"its {kind} display did not start{when}", *said]))
                yield {server.variable: server.address.format(line=line, folder=folder), **server.env}
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
