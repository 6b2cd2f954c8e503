"""Hashes the build tree for the cache while dpkg-deb, which takes one core, packs the stage."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.store.files import file_digest, walk


@contextmanager
def hashing_meanwhile(top: Path, *folders: Path) -> Iterator[dict[str, str]]:
    """After the block: the hashes of as many of the folders' files as there was time for, by their path below `top`."""
    hashes: dict[str, str] = {}
    ended = threading.Event()

    def work() -> None:
        for folder in folders:
            with suppress(OSError):
                prefix = str(folder.relative_to(top))
                for name, entry in () if folder.is_symlink() else walk(folder):
                    if ended.is_set():
                        return
                    if entry.is_file(follow_symlinks=False):
                        hashes[f"{prefix}/{name}"] = file_digest(entry.path)

    (thread := threading.Thread(target=work, daemon=True)).start()
    try:
        yield hashes
    finally:
        ended.set()
        thread.join()
