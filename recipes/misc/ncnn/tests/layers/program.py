"""The other end of program/wire.h."""

import os
import signal
import struct
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .parameters import Values, parameters_of
from .variants import Unsupported

Array = NDArray[Any]

_FAILED, _DECLINED = 1, 2
_SCALARS = {1: np.int8, 2: np.float16, 4: np.float32}


class LayerError(Exception):
    pass


@dataclass(frozen=True)
class Blob:
    values: Array  # the first axis is the batch; an empty blob has no other
    pack: int = 0


def _words(*words: int) -> bytes:
    return struct.pack(f"{len(words)}i", *words)


def _text(text: str) -> bytes:
    return _words(len(text.encode())) + text.encode()


def _counted(items: Iterable[bytes]) -> bytes:
    encoded = list(items)
    return _words(len(encoded)) + b"".join(encoded)


def _blob(blob: Blob) -> bytes:
    batch, *shape = blob.values.shape
    axes = dict(zip(("", "w", "hw", "chw", "cdhw")[len(shape)], shape, strict=True))
    sizes = (axes.get(axis, 1) for axis in "whdc")
    return _words(len(shape), *sizes, batch, blob.values.itemsize, blob.pack) + blob.values.tobytes()


def _parameter(id: int, value: Any) -> bytes:
    if isinstance(value, list):
        scalar = np.float32 if any(isinstance(item, float) for item in value) else np.int32
        return _words(id, ord("a")) + _blob(Blob(np.array([value], scalar)))
    if isinstance(value, str):
        return _words(id, ord("s")) + _text(value)
    kind = "f" if isinstance(value, float) else "i"
    return _words(id, ord(kind)) + struct.pack(kind, value)


class Program:
    """One run-layer process. When it dies, this process dies in the same way, so that a crash is reported as one."""

    def __init__(self, path: str) -> None:
        ours, theirs = os.pipe()
        self._process = subprocess.Popen([path, str(theirs)], stdin=subprocess.PIPE, pass_fds=[theirs])
        os.close(theirs)
        self._replies = os.fdopen(ours, "rb")
        self.features = frozenset(self._read_text().split())

    def run(
        self,
        layer: str,
        parameters: Values,
        weights: Sequence[Array],
        inputs: Sequence[Blob],
        outputs: int,
        options: frozenset[str] | None = None,
        hints: Sequence[Blob] = (),
    ) -> list[Blob]:
        """Runs on Vulkan with these options, or with none on the CPU in fp32."""
        known = parameters_of(layer)
        assert self._process.stdin
        self._process.stdin.write(
            _text(layer)
            + _words(options is not None)
            + _counted(_text(option) for option in options or ())
            + _counted(_parameter(known[name].id, value) for name, value in parameters.items())
            + _counted(_blob(Blob(weight.reshape(1, -1))) for weight in weights)
            + _counted(map(_blob, inputs))
            + _words(outputs)
            + _counted(map(_blob, hints))
        )
        self._process.stdin.flush()
        outcome = self._read_word()
        if outcome == _DECLINED:
            raise Unsupported(self._read_text())
        if outcome == _FAILED:
            raise LayerError(f"on {'the CPU' if options is None else 'Vulkan'}, {self._read_text()}")
        return [self._read_blob() for _ in range(self._read_word())]

    def close(self) -> None:
        self._process.communicate()
        if self._process.returncode:
            self._die()

    def _die(self) -> None:
        status = self._process.wait()
        if status < 0:
            if -status != signal.SIGKILL:
                signal.signal(-status, signal.SIG_DFL)
            os.kill(os.getpid(), -status)
        raise SystemExit(status or 1)

    def _read(self, size: int) -> bytes:
        data = self._replies.read(size)
        if len(data) < size:
            self._die()
        return data

    def _read_word(self) -> int:
        return int(struct.unpack("i", self._read(4))[0])

    def _read_text(self) -> str:
        return self._read(self._read_word()).decode()

    def _read_blob(self) -> Blob:
        dims, w, h, d, c, batch, size, pack = (self._read_word() for _ in range(8))
        if dims == 0:
            return Blob(np.zeros(0, np.float32))
        shape = (batch, *((w,), (h, w), (c, h, w), (c, d, h, w))[dims - 1])
        return Blob(np.frombuffer(self._read(int(np.prod(shape)) * size), _SCALARS[size]).reshape(shape), pack)
