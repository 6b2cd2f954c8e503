"""Download a port's distfiles anew, and record them."""

import functools
import time
from collections.abc import Iterable

from harness.errors import InputError, PortError
from harness.jail.jail import Jail
from harness.jail.providers.apt.settings import host_settings
from harness.phases.progress import Observer, show_download
from harness.recipe.distinfo import read_distinfo, recorded_hashes, rewrite_distinfo
from harness.recipe.port import Distfile, Distinfo, Port
from harness.sources.distfiles import downloaded
from harness.sources.fetch import Fetcher
from harness.sources.stored import keep_distfile
from harness.store.cache import Cache
from harness.store.files import file_digest, write_atomic
from harness.store.needs import remember_folders
from harness.store.records import Record
from harness.text import read_text


class Sums(Record, frozen=True, kw_only=True):
    origin: str
    changed: bool
    distinfo: Distinfo


def fetcher_for(port: Port, jail: Jail, observer: Observer) -> Fetcher:
    """For downloads outside a build."""
    jail.base.need_network(f"what upstream has of {port.origin}")
    progress = functools.partial(show_download, observer, port.origin)
    return Fetcher(port, jail.archive, lambda _: None, progress, mirrors=lambda: [host_settings().mirror])


def record_sums(port: Port, jail: Jail, observer: Observer, *, accept: bool = False) -> Sums:
    fetcher = fetcher_for(port, jail, observer)
    observer.phase(port.origin, "fetch")
    distinfo, changed = make_sums(fetcher, jail.cache, accept=accept)
    return Sums(origin=port.origin, changed=changed, distinfo=distinfo)


def make_sums(fetcher: Fetcher, cache: Cache, *, accept: bool = False) -> tuple[Distinfo, bool]:
    """Write distinfo, and say whether it changed. The time stamp stays while the hashes do.

    Only with `accept` may a file that it already lists have other content.
    """
    target = fetcher.port.folder / "distinfo"
    text = read_text(target) if target.exists() else ""
    remember_folders(cache, fetcher.port.home)
    files = _download(fetcher, cache)
    if not accept:
        _refuse_changed(fetcher.port, files, text)
    try:
        old = read_distinfo(target)
        if set(old.files) == set(files) and (old.timestamp is not None or not files):
            return old, False
    except InputError:
        pass  # rewriting it is the cure that the error suggests
    new = Distinfo(int(time.time()), files)
    write_atomic(target, rewrite_distinfo(text, new).encode())
    return new, True


def _download(fetcher: Fetcher, cache: Cache) -> tuple[Distfile, ...]:
    port, files = fetcher.port, dict[str, Distfile]()
    for source in downloaded(port):
        with cache.scratch() as folder:
            path = fetcher.fetch(source, folder)
            file = Distfile(path.name, file_digest(path), path.stat().st_size)
            if files.setdefault(file.name, file) != file:
                raise InputError(f"{port.origin}: two sources are named {file.name}", "name one of them with `file:`")
            keep_distfile(cache, file, path)
    return tuple(files.values())


def _refuse_changed(port: Port, files: Iterable[Distfile], text: str) -> None:
    changes = [
        f"{file.name} has other content than before: distinfo has {' or '.join(known)}, the download {file.sha256}"
        for file in files
        if (known := recorded_hashes(text, file.name)) and file.sha256 not in known
    ]
    if changes:
        hint = "find out why it changed; if the new content is right, run the command again with --accept"
        raise PortError(f"{port.origin}: " + "; ".join(changes), hint)
