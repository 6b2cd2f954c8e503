"""One small file of a port's first source, read before that source is extracted."""

import posixpath
from pathlib import Path

from harness.errors import InputError
from harness.jail.jail import Jail
from harness.phases.progress import Unobserved
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.checkout.frozen import frozen_checkout
from harness.sources.distfiles import distfile_of
from harness.sources.kinds.path import local_path
from harness.store.files import digest, inside
from harness.text import decode

MAX_SIZE = 2 << 20
_MOST_LINKS = 8


def source_text(port: Port, jail: Jail, name: str) -> str | None:
    """None if there is no such file."""
    first = next((source for source in port.recipe.source if not source.into and not source.serves), None)
    if port.checkout:
        data = _of_checkout(port, name) if port.snapshot_of else _of_folder(port.checkout, name)
    elif first is None:
        return None
    elif not first.path:
        return _of_distfile(port, jail, first, name)
    elif (path := local_path(port, first)).is_dir():
        data = _of_folder(path, name)
    else:
        data = _of_archive(jail, path, name)
    return _text(data, name)


def _text(data: bytes | None, name: str) -> str | None:
    if data is not None and len(data) > MAX_SIZE:
        raise InputError(f"{name}: is larger than {MAX_SIZE >> 20} MiB")
    try:
        return None if data is None else decode(data).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise InputError(f"{name}: is not UTF-8", "save the file as UTF-8") from None


def _of_checkout(port: Port, name: str) -> bytes | None:
    checkout = frozen_checkout(port)
    for _ in range(_MOST_LINKS):
        if name not in checkout.files:
            break
        if checkout.files[name].kind != "link":
            return checkout.read(name)
        name = posixpath.normpath(posixpath.join(posixpath.dirname(name), checkout.read(name).decode(errors="replace")))
    return None


def _of_folder(top: Path, name: str) -> bytes | None:
    if (path := inside(top, name)) is None or not path.is_file():
        return None
    with path.open("rb") as file:
        return file.read(MAX_SIZE + 1)


def _of_archive(jail: Jail, archive: Path, name: str) -> bytes | None:
    from harness.sources.unpack import unpack

    with jail.cache.scratch() as folder:
        return _of_folder(unpack(archive, archive.name, folder), name)


def _of_distfile(port: Port, jail: Jail, source: Source, name: str) -> str | None:
    """It is remembered, so that a run with nothing to do unpacks nothing."""
    key = digest(["source text", distfile_of(port, source).sha256, source.extract, name])
    if (known := jail.cache.load("resolutions", key, tuple[str | None])) is None:
        from harness.phases.source.downloader import Downloader  # it imports the phases' context, which needs this

        with jail.cache.scratch() as scratch:
            file = Downloader(port, jail, scratch, lambda line: None, Unobserved()).obtain(source)
        known = (_text(_of_archive(jail, file, name), name) if source.extract else None,)
        jail.cache.save("resolutions", key, known)
    return known[0]
