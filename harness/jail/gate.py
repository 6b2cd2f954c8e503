"""Lets a build's compiler calls take their jobs from the run's pool, one at a time.

make and ninja are told to start as many steps as the pool has jobs. ccache puts a script before each call of a
compiler, and that script waits for its turn on a pipe. So a build widens when others end, and narrows when they begin.
"""

import contextvars
import os
import select
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Job, Mount
from harness.jail.jail import Jail
from harness.pool import HOLDING, Pool, Widening
from harness.store.tracer import note

_FOLDER = "/opt/gate"
_VARIABLES = ("CCACHE_PREFIX", "CCACHE_PREFIX_CPP")
# A compiler that calls another must not wait for a second turn, nor one that reads what another writes into a pipe.
_SCRIPT = f"""#!/bin/sh
unset {" ".join(_VARIABLES)}
gate_made= gate_last=
for gate_word do
  case $gate_word in -|/dev/stdin) exec "$@";; esac
  [ "$gate_last" != -o ] || gate_made=$gate_word; gate_last=$gate_word
done
echo "? $$" >{_FOLDER}/said
read -r gate_word <{_FOLDER}/turns
printf '> %s %.300s\\n' $$ "${{gate_made:-$1}}" >{_FOLDER}/said
"$@" 9>{_FOLDER}/busy
gate_status=$?
echo "- $$" >{_FOLDER}/said
exit $gate_status
"""
_QUIET_SECONDS = 0.5
_MOST_STEPS = 100_000  # in the trace


def can_gate(jail: Jail, env: dict[str, str]) -> bool:
    """A pipe reaches only a container on this kernel, which that of Docker or Podman need not be."""
    pool = HOLDING.get()
    return pool is not None and pool.jobs > 1 and jail.engine.name == "bwrap" and not any(map(env.get, _VARIABLES))


@contextmanager
def gated(job: Job, jail: Jail) -> Iterator[tuple[Job, set[str]]]:
    """The job to run within the block, and the files that its compilers have made by the end of that."""
    pool = HOLDING.get()
    assert pool
    with jail.cache.scratch() as folder, ExitStack() as stack:
        (folder / "turn").write_text(_SCRIPT, encoding="utf-8")
        (folder / "turn").chmod(0o755)
        keeper = _Keeper(pool, folder, stack)
        thread = threading.Thread(target=contextvars.copy_context().run, args=(keeper.serve,), daemon=True)
        thread.start()
        try:
            env = job.env | dict.fromkeys(_VARIABLES, f"{_FOLDER}/turn")
            yield replace(job, env=env, mounts=(*job.mounts, Mount(folder, _FOLDER))), keeper.made
        finally:
            keeper.stop()
            thread.join()


class _Keeper:
    def __init__(self, pool: Pool, folder: Path, stack: ExitStack) -> None:
        def pipe(name: str, mode: int) -> int:
            os.mkfifo(folder / name, 0o600)
            stack.callback(os.close, descriptor := os.open(folder / name, mode | os.O_NONBLOCK))
            return descriptor

        self.made: set[str] = set()
        self._said, self._turns = pipe("said", os.O_RDWR), pipe("turns", os.O_RDWR)
        self._busy = pipe("busy", os.O_RDONLY)
        self._steps = stack.enter_context(closing(Widening(pool, lambda: _send(self._turns))))
        self._calls: dict[str, tuple[float, float, str]] = {}  # by process: when it asked and began, and what it makes
        self._noted, self._stopping = 0, False

    def stop(self) -> None:
        self._stopping = True
        _send(self._said)

    def serve(self) -> None:
        pending, idle = b"", 0
        while True:
            stopping = self._stopping
            if _readable(self._said, 0 if stopping else _QUIET_SECONDS):
                *lines, pending = (pending[-1024:] + os.read(self._said, 1 << 16)).split(b"\n")
                for line in lines:
                    self._hear(*f"{line.decode(errors='replace')}  ".split(" ", 2))
                idle = 0
            elif (idle := idle + 1 if self._is_idle() else 0) > 1:  # a script that is killed cannot say that it ends
                for _ in range(self._steps.running):
                    self._steps.step_ended()
            if stopping:
                return

    def _hear(self, sign: str, process: str, name: str) -> None:
        now = time.monotonic()
        asked, began, made = self._calls.pop(process, (now, now, ""))
        if sign == "-":
            self._steps.step_ended()
            if (noted := self._noted) < _MOST_STEPS:
                self._noted = noted + 1
                self.made.add(made)
                note("step", made, now - began, waited=began - asked)
        elif sign in ("?", ">") and len(self._calls) < _MOST_STEPS:
            self._calls[process] = (now if sign == "?" else asked, now, name.strip())
        if sign == "?":
            self._steps.queue(1)

    def _is_idle(self) -> bool:
        """Whether no compiler runs, and no turn waits to be taken."""
        with suppress(BlockingIOError):
            return not os.read(self._busy, 1 << 16) and not _readable(self._turns, 0)
        return False


def _readable(descriptor: int, seconds: float) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(1000 * seconds))


def _send(descriptor: int) -> None:
    with suppress(BlockingIOError):  # recipe code may have filled the pipe
        os.write(descriptor, b"\n")
