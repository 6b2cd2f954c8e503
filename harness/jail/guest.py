"""Calling the harness's own code inside a container, and reading what a job prints."""

import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from harness.engines.protocol import Engine, Exit, Job, Mount
from harness.guest.protocol.wire import MARK, Finished, Refusal, Refused
from harness.store.cache import Cache

GUEST_MOUNT = Mount(Path(__file__).parent.parent / "guest", "/opt/harness/guest")
MAX_LINE = 16 << 20
_REQUEST = "/mnt/request"


def guest_argv(module: str, *args: str) -> tuple[str, ...]:
    """Like `python3 -m guest.MODULE`, but it changes no variable, and nothing in the current folder is imported."""
    start = f"import runpy, sys; sys.path.insert(0, '/opt/harness'); runpy.run_module('guest.{module}', None, '__main__', True)"  # noqa: E501
    return ("python3", "-P", "-u", "-c", start, *args)


def helper_command(module: str, bytecode: str) -> str:
    """The same as a line of shell, for a layer that starts it often and inside a program with variables of its own."""
    python, *arguments = guest_argv(module)
    return shlex.join((python, "-I", "-S", "-X", f"pycache_prefix={bytecode}", *arguments))


class LineReader:
    """An engine's output that hands over whole lines. `close` hands over the last, if it has no line feed."""

    def __init__(self, callback: Callable[[str], object]) -> None:
        self._callback = callback
        self._pending = bytearray()

    def __call__(self, piece: bytes) -> None:
        head, feed, tail = piece.rpartition(b"\n")
        if feed:
            for line in (self._pending + head).decode(errors="replace").split("\n"):
                self._callback(line)
            self._pending.clear()
        self._pending += tail
        if len(self._pending) > MAX_LINE:
            self.close()

    def close(self) -> None:
        if self._pending:
            self._callback(self._pending.decode(errors="replace"))
            self._pending.clear()


class Answers:
    """Reads a guest program's output. Each of `kinds` goes to `hear` as a typed event, and other lines to `text`."""

    def __init__(self, kinds: Iterable[type], hear: Callable[[Any], object], text: Callable[[str], object]) -> None:
        self._kinds = {kind.__name__: kind for kind in (*kinds, Finished, Refused)}
        self._hear, self._text = hear, text
        self._closing: Finished | Refused | None = None
        self.output = LineReader(self._line)

    def _line(self, line: str) -> None:
        before, _, message = line.rpartition(MARK)
        try:
            fields = msgspec.json.decode(message, type=dict[str, Any]) if MARK in line else {}
            event: object = msgspec.convert(fields, self._kinds[fields["event"]])
        except (msgspec.MsgspecError, KeyError, TypeError):
            self._text(line)
            return
        if before:
            self._text(before)
        if isinstance(event, Finished | Refused):
            self._closing = event
        else:
            self._hear(event)

    def close(self, ended: Exit) -> Exit:
        """How the program ended. Success counts only if the program said that it had finished."""
        self.output.close()
        if isinstance(self._closing, Refused):
            raise Refusal(self._closing.message)
        if ended.ok and self._closing is None:
            raise Refusal("the harness's program in the container ended before it had finished its work")
        return ended


def call_guest(engine: Engine, cache: Cache, job: Job, program: str, request: object, answers: Answers) -> Exit:
    """Run a program of `guest/` on a request, in the job's root and with the job's mounts."""
    with cache.scratch() as folder:
        (folder / "request.json").write_bytes(msgspec.json.encode(request))
        has_guest = any(mount.target == GUEST_MOUNT.target for mount in job.mounts)
        mounts = (*job.mounts, *([] if has_guest else [GUEST_MOUNT]), Mount(folder, _REQUEST))
        job = replace(job, argv=guest_argv(program, f"{_REQUEST}/request.json"), mounts=mounts)
        return answers.close(engine.run(job, answers.output))
