"""Splits what a test process writes into lines of text and events."""

import json
from collections.abc import Callable, Iterable

from ..protocol.wire import MARK, build

_MAX_LINE = 1 << 20


class Channel:
    """Takes bytes in pieces of any size. An event may arrive in the middle of a line, which then goes on."""

    def __init__(self, kinds: Iterable[type], hear: Callable[[object], object], text: Callable[[str], object]) -> None:
        self._kinds = {kind.__name__: kind for kind in kinds}
        self._hear, self._text = hear, text
        self._pending = b""

    def __call__(self, piece: bytes) -> None:
        *lines, rest = piece.split(b"\n")
        for line in lines:
            before, mark, message = (self._pending + line).rpartition(MARK.encode())
            if mark and (event := self._event(message)):
                self._pending = before
                self._hear(event)
            else:
                self._pending = b""
                self._text((before + mark + message).decode(errors="replace"))
        self._pending += rest
        if len(self._pending) > _MAX_LINE:
            self._pending = self._pending[:1000] + self._pending[-_MAX_LINE // 2 :]

    def close(self) -> None:
        if self._pending:
            self._text(self._pending.decode(errors="replace"))
            self._pending = b""

    def _event(self, message: bytes) -> object | None:
        try:
            fields = json.loads(message.decode(errors="replace"))
            return build(self._kinds[fields.pop("event")], fields)
        except (ValueError, KeyError, TypeError, AttributeError):
            return None
