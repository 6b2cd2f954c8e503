"""The streams of an attached Docker container."""

import os
import select
import socket
import sys
import termios
import tty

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


def relay(stream: socket.socket, terminal: bool) -> None:
    """Join the container's streams to this process's until the container ends."""
    settings = termios.tcgetattr(0) if terminal else None
    frames, watched = Frames(stream), [stream.fileno(), 0]
    try:
        if terminal:
            tty.setraw(0)
        while True:
            if stream.fileno() in select.select(watched, [], [])[0]:
                piece = (stream.recv(1 << 16) or None) if terminal else frames.read()
                if piece is None:
                    return
                for target, data in ((sys.stdout, piece), (sys.stderr, frames.errors)):
                    target.buffer.write(data)
                    target.flush()
                frames.errors = b""
            elif typed := os.read(0, 4096):
                stream.sendall(typed)
            else:
                stream.shutdown(socket.SHUT_WR)
                watched.remove(0)
    finally:
        if settings:
            termios.tcsetattr(0, termios.TCSADRAIN, settings)
