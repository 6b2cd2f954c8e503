"""Calling the harness's own code inside a container, and reading what a job prints."""

from collections.abc import Callable
from pathlib import Path

from harness.engines.protocol import Mount

GUEST_MOUNT = Mount(Path(__file__).parent.parent / "guest", "/opt/harness/guest")
MAX_LINE = 16 << 20


def guest_argv(module: str, *args: str) -> tuple[str, ...]:
    """Like `python3 -m guest.MODULE`, but it changes no variable, and nothing in the current folder is imported."""
    start = f"import runpy, sys; sys.path.insert(0, '/opt/harness'); runpy.run_module('guest.{module}', None, '__main__', True)"  # noqa: E501
    return ("python3", "-P", "-u", "-c", start, *args)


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


def read_lines(callback: Callable[[str], object]) -> LineReader:
    return LineReader(callback)
