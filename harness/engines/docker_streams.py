"""The streams of an attached Docker container."""

import os
import socket
from collections.abc import Callable

_HEADER = 8  # the stream's number, three zeros, and the length


class Frames:
    """Takes apart standard output and error, which share one socket when there is no terminal."""

    def __init__(self, stream: socket.socket) -> None:
        self._stream = stream
        self._pending = b""
        self.errors = b""

    def read(self) -> bytes | None:
        """The standard output that has come, or None at the end. Standard error collects in `errors`."""
        piece = self._stream.recv(1 << 16)
        if not piece:
            return None
        data, start, output = self._pending + piece, 0, []
        while len(data) >= (body := start + _HEADER):
            end = body + int.from_bytes(data[start + 4 : body], "big")
            if end > len(data):
                break
            if data[start] == 2:
                self.errors = (self.errors + data[body:end])[-(1 << 20) :]
            else:
                output.append(data[body:end])
            start = end
        self._pending = data[start:]
        return b"".join(output)


class Attachment:
    """A container's streams, for the relay. `resize` is None if it has no terminal."""

    def __init__(self, stream: socket.socket, resize: Callable[[os.terminal_size], None] | None) -> None:
        self._stream, self._frames, self._resize = stream, Frames(stream), resize
        self.input = stream.fileno()
        self.outputs: tuple[int, ...] = (stream.fileno(),)

    def read(self, descriptor: int) -> tuple[bytes, bytes] | None:
        try:
            piece = (self._stream.recv(1 << 16) or None) if self._resize else self._frames.read()
        except ConnectionResetError:  # the container ended with input unread
            return None
        errors, self._frames.errors = self._frames.errors, b""
        return None if piece is None else (piece, errors)

    def write(self, data: bytes) -> int:
        return self._stream.send(data)

    def end_input(self) -> None:
        self._stream.shutdown(socket.SHUT_WR)

    def resize(self, size: os.terminal_size) -> None:
        if self._resize:
            self._resize(size)
