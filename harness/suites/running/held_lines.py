"""Holds back what threads log, so that their owner can write it in an order that does not depend on timing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LINES: ContextVar[list[str]] = ContextVar("lines")


def held_back(log: Callable[[str], None]) -> Callable[[str], None]:
    """A log that heeds `kept_in`."""

    def write(text: str) -> None:
        lines = _LINES.get(None)
        (log if lines is None else lines.append)(text)

    return write


@contextmanager
def kept_in(lines: list[str]) -> Iterator[None]:
    """Within the block, what this thread writes to such a log goes to the list."""
    token = _LINES.set(lines)
    try:
        yield
    finally:
        _LINES.reset(token)
