"""A log's text, from a file, standard input or a URL, however it was compressed and encoded."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol

import webencodings

from harness.credentials import without_credentials
from harness.errors import HostError, InputError
from harness.text import decode

CHUNK = 1 << 20
_STEP = 1 << 14  # a damaged stream loses the read that meets the damage, so reads are small
_CONTROLS = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_NOT_LOGS = {
    b"PK\x03\x04": "a zip archive",
    b"\x7fELF": "a program or library",
    b"\x03\x02\x23\x07": "a SPIR-V module",
    b"!<arch>\n": "an archive or a Debian package",
    b"%PDF-": "a PDF document",
    b"\x89PNG": "an image",
}


class _Readable(Protocol):
    def read1(self, size: int, /) -> bytes: ...


class _Layer(io.RawIOBase):
    """A stream whose first bytes can be looked at. Damage ends it with a note; what came before is kept."""

    def __init__(self, inner: _Readable, damage: tuple[type[Exception], ...], notes: list[str]) -> None:
        self._inner, self._damage, self._notes = inner, damage, notes
        self._ended = False
        self.head = b""
        while len(self.head) < 4096 and (more := self._next(4096)):
            self.head += more
        self._unread = self.head

    def _next(self, size: int) -> bytes:
        try:
            return b"" if self._ended else self._inner.read1(size)
        except self._damage as error:
            self._ended = True
            self._notes.append(f"The data is cut off or damaged ({error}); what came before was read.")
            return b""

    def read(self, size: int = -1, /) -> bytes:
        size = size if size >= 0 else _STEP
        data, self._unread = self._unread[:size], self._unread[size:]
        return data or self._next(size)

    def readable(self) -> bool:
        return True


_Opened = tuple[_Readable, tuple[type[Exception], ...]]


def _zstd(stream: Any) -> _Opened:
    import zstandard

    return zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True), (zstandard.ZstdError,)


_DECOMPRESSORS: dict[bytes, Callable[[Any], _Opened]] = {
    rb"\x1f\x8b": lambda stream: (gzip.GzipFile(fileobj=stream, mode="rb"), (EOFError, OSError, zlib.error)),
    rb"\xfd7zXZ\x00": lambda stream: (lzma.LZMAFile(stream), (EOFError, lzma.LZMAError)),  # noqa: SIM115
    rb"BZh[1-9]": lambda stream: (bz2.BZ2File(stream), (EOFError, OSError)),
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _zstd,
}


def is_url(source: Path | str) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def display_name(source: Path | str) -> str:
    """How messages name a log. A URL loses its password and its query, which often holds a token."""
    if is_url(source):
        return without_credentials(str(source)).partition("?")[0]
    return "standard input" if str(source) == "-" else str(source)


def _download(url: str, stack: ExitStack) -> _Opened:
    from harness import web

    try:
        response = stack.enter_context(web.get(stack.enter_context(web.new_session()), url))
        web.check(response)
    except web.NotServed as error:
        hint = "if the log needs a login, download it first, or pipe it in and give `-`" if error.status else None
        raise InputError(f"{display_name(url)}: {error.message}", hint) from None
    except HostError as error:
        raise HostError(f"{display_name(url)}: {error.message}", error.hint or "check the network") from None
    response.raw.decode_content = True
    return response.raw, web.NETWORK_ERRORS


def _open(source: Path | str, stack: ExitStack) -> _Opened:
    if is_url(source):
        return _download(str(source), stack)
    if str(source) == "-":
        if sys.stdin is None:
            raise InputError("standard input: is closed")
        standard_input: Any = sys.stdin.buffer
        return standard_input, ()
    if Path(source).is_dir():
        raise InputError(f"{source}: is a folder", "name one of the logs in it")
    try:
        return stack.enter_context(Path(source).open("rb")), ()
    except OSError as error:
        raise InputError(f"{source}: cannot be read: {error.strerror}") from None


def _refuse_binary(name: str, head: bytes) -> None:
    what = next((what for magic, what in _NOT_LOGS.items() if head.startswith(magic)), None)
    if head[257:262] == b"ustar":
        what = "a tar archive"
    # A crash can leave a run of NUL bytes in a log, so a run counts once.
    text = re.sub("\0+", "\0", decode(head, "replace"))
    if what:
        hint = "unpack it, and name a log in it" if "archive" in what else None
        raise InputError(f"{name}: is {what}, not a text log", hint)
    if len(_CONTROLS.findall(text)) > len(text) / 16:
        hint = "if it is UTF-16 with no byte order mark, convert it: iconv -f UTF-16LE -t UTF-8"
        raise InputError(f"{name}: is binary data, not a text log", hint)


def read_chunks(source: Path | str, notes: list[str]) -> Iterator[str]:
    """The text in pieces of about `CHUNK` characters. Trouble that does not stop the reading goes to `notes`."""
    with ExitStack() as stack:
        stream = _Layer(*_open(source, stack), notes)
        for _ in range(3):  # a server may compress a compressed log again
            for magic, decompress in _DECOMPRESSORS.items():
                if re.match(magic, stream.head):
                    stream = _Layer(*decompress(stream), notes)
        if notes and not stream.head:
            raise InputError(f"{display_name(source)}: is cut off or damaged before its first line", "fetch it again")
        _refuse_binary(display_name(source), stream.head)
        if re.match(rb"\s*<(?:!doctype )?html", stream.head, re.IGNORECASE):
            notes.append("This is a web page; the raw log will give more.")
        decoder = webencodings.IncrementalDecoder(webencodings.UTF8, "replace")
        data = bytearray()
        while more := stream.read(_STEP):
            data += more
            if len(data) >= CHUNK:
                yield decoder.decode(bytes(data))
                data.clear()
        yield decoder.decode(bytes(data), final=True)
