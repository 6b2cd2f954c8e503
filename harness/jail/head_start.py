"""Work that is done while the base system is made, which keeps only one core busy.

The packages that the run is likely to need are downloaded and decompressed. It is a guess, made with the host's apt.
A file counts only for the package that has its hash, and what nobody asks for is gone at the end of the run.
"""

import lzma
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from harness.jail.distributions.protocol import Distribution
from harness.store.cache import Cache
from harness.store.files import file_digest

_MAGIC, _HEADER = b"!<arch>\n", 60
_NAME, _SIZE = slice(0, 16), slice(48, 58)
_PIECE = 1 << 20


class Expected(NamedTuple):
    installed: frozenset[str] = frozenset()  # with all that they depend on
    alone: frozenset[str] = frozenset()
    spare_jobs: int = 0


class HeadStart:
    def __init__(self) -> None:
        self._downloads: dict[str, Path] = {}  # by hash
        self._plain: dict[str, Path] = {}  # by the hash of the download
        self._stand_ins: dict[Path, Path] = {}  # by the download's place in the cache

    def take(self, sha256: str) -> Path | None:
        """A download, which the caller checks and may move away."""
        return self._downloads.pop(sha256, None)

    def kept_as(self, sha256: str, file: Path) -> None:
        if sha256 in self._plain:
            self._stand_ins[file] = self._plain[sha256]

    def stand_in(self, file: Path) -> Path | None:
        """The same package, not compressed."""
        return self._stand_ins.get(file)

    @contextmanager
    def meanwhile(self, cache: Cache, distribution: Distribution, expected: Expected) -> Iterator[Path]:
        """Work during the block, which may leave downloads of its own in the folder."""
        stack, ended = ExitStack(), threading.Event()
        cache.claims.before_release += [stack.close, self._stand_ins.clear, self._plain.clear, self._downloads.clear]
        own, ahead = (stack.enter_context(cache.scratch()) for _ in range(2))
        if not (expected.spare_jobs and expected.installed):
            yield own
        else:
            with distribution.fetching_ahead(sorted(expected.installed), sorted(expected.alone), ahead) as wait:
                worker = threading.Thread(target=self._work, args=(wait, ahead, expected, ended), daemon=True)
                worker.start()
                try:
                    yield own
                finally:
                    ended.set()
                worker.join()
        self._take_in(own)

    def _take_in(self, folder: Path) -> dict[str, Path]:
        found = {file_digest(file): file for file in folder.glob("*.deb") if file.is_file()}
        self._downloads |= found
        return found

    def _work(self, wait: Callable[[], object], folder: Path, expected: Expected, ended: threading.Event) -> None:
        from concurrent.futures import ThreadPoolExecutor

        def make_plain(sha256: str) -> None:
            with suppress(OSError, ValueError, lzma.LZMAError):
                if decompress(found[sha256], target := folder / f"{sha256}.plain", ended):
                    self._plain[sha256] = target

        wait()
        with suppress(OSError), ThreadPoolExecutor(expected.spare_jobs) as threads:
            found = self._take_in(folder)
            wanted = (sha256 for sha256, file in found.items() if file.name.partition("_")[0] not in expected.alone)
            threads.map(make_plain, sorted(wanted, key=lambda sha256: -found[sha256].stat().st_size))


_OF_CACHE: weakref.WeakKeyDictionary[Cache, HeadStart] = weakref.WeakKeyDictionary()


def head_start_of(cache: Cache) -> HeadStart:
    return _OF_CACHE.setdefault(cache, HeadStart())


def decompress(package: Path, target: Path, stop: threading.Event) -> bool:
    """Write the package with its data as a plain tar file. False if it is not in xz, or if `stop` was set first."""
    if stop.is_set():
        return False
    with package.open("rb") as old, target.open("wb") as new:
        if old.read(len(_MAGIC)) != _MAGIC:
            return False
        new.write(_MAGIC)
        while not (header := bytearray(old.read(_HEADER))).startswith(b"data.tar"):
            size = int(header[_SIZE])
            new.write(header + old.read(size + size % 2))
        if header[_NAME].rstrip(b" /") != b"data.tar.xz":
            return False
        start, decoder = new.tell(), lzma.LZMADecompressor()
        new.seek(_HEADER, os.SEEK_CUR)
        while not decoder.eof:
            piece = old.read(_PIECE) if decoder.needs_input else b""
            if stop.is_set() or (decoder.needs_input and not piece):
                return False
            new.write(decoder.decompress(piece, 4 * _PIECE))
        if old.tell() - len(decoder.unused_data) != start + _HEADER + int(header[_SIZE]):
            return False  # a second stream follows
        size = new.tell() - start - _HEADER
        new.write(b"\n" * (size % 2))
        header[_NAME], header[_SIZE] = b"data.tar".ljust(16), b"%-10d" % size
        new.seek(start)
        new.write(header)
    return True
