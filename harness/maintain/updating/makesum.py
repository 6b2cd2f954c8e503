"""Download a port's distfiles anew, and record them."""

import time
from pathlib import Path

from harness.errors import InputError
from harness.recipe.distinfo import format_distinfo, read_distinfo
from harness.recipe.port import Distfile, Distinfo
from harness.sources.distfiles import downloaded
from harness.sources.fetch import Fetcher
from harness.sources.stored import keep_distfile
from harness.store.cache import Cache
from harness.store.files import file_digest, write_atomic


def make_sums(fetcher: Fetcher, cache: Cache) -> tuple[Distinfo, bool]:
    """Write distinfo, and say whether it changed. The time stamp stays while the hashes do."""
    port = fetcher.port
    files: dict[str, Distfile] = {}
    for source in downloaded(port):
        with cache.scratch() as folder:
            path = fetcher.fetch(source, folder)
            file = Distfile(path.name, file_digest(path), path.stat().st_size)
            if files.setdefault(file.name, file) != file:
                raise InputError(f"{port.origin}: two sources are named {file.name}", "name one of them with `file:`")
            keep_distfile(cache, file, path)
    target = port.folder / "distinfo"
    old = _readable(target)
    if set(old.files) == set(files.values()) and (old.timestamp is not None or not files):
        return old, False
    new = Distinfo(int(time.time()), tuple(files.values()))
    write_atomic(target, format_distinfo(new).encode())
    return new, True


def _readable(path: Path) -> Distinfo:
    try:
        return read_distinfo(path)
    except InputError:
        return Distinfo()  # rewriting it is the cure that the error suggests
