"""Shortens a test's output to what a message can hold."""

from collections import deque

_HEAD, _TAIL, _WIDTH = 20, 40, 1000


class Excerpt:
    """The first and the last lines of an output of any size."""

    def __init__(self) -> None:
        self._head: list[str] = []
        self._tail: deque[str] = deque(maxlen=_TAIL)
        self._count = 0

    def add(self, line: str) -> None:
        (self._head if self._count < _HEAD else self._tail).append(line[:_WIDTH])
        self._count += 1

    def __str__(self) -> str:
        lost = self._count - _HEAD - _TAIL
        return "\n".join([*self._head, *([f"[{lost} lines left out]"] if lost > 0 else []), *self._tail]).strip("\n")


def excerpt(text: str) -> str:
    lines = Excerpt()
    for line in text.encode(errors="replace").decode().splitlines():  # JSON cannot carry a lone surrogate
        lines.add(line)
    return str(lines)


def joined(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def some_of(names: list[str], most: int = 20) -> str:
    """The last ones, which in a process are the nearest to what followed."""
    return ", ".join(names[-most:]) + (f" and {len(names) - most} more" if len(names) > most else "")
