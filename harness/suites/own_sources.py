"""Tells which file of the user's, if any, a file of a port's build is: one of the ports tree, or of the checkout."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from harness.recipe import places
from harness.recipe.port import Port
from harness.sources.checkout.frozen import frozen_checkout
from harness.store.files import inside

_PATH = re.compile(r"[^\s:,;()\[\]<>\"'`‘’=]+")  # noqa: RUF001 (GCC's quotes)


def own_source(port: Port, file: str) -> Path | None:
    """`file` starts at the unpacked source, or is a path in the jail. A snapshot has no path for a checkout's file."""
    for relative in _candidates(port, posixpath.normpath(file)) if "\0" not in file else ():
        in_tests = port.is_project and relative.startswith("tests/")
        folder, below = (port.tests_folder, relative.removeprefix("tests/")) if in_tests else (port.folder, relative)
        if (path := inside(folder, below)) and os.path.isfile(path):
            return folder / posixpath.normpath(below)
    if port.checkout and not port.snapshot_of and (name := _in_checkout(port, file)):
        return port.checkout / name
    return None


def published_name(port: Port, file: str) -> str | None:
    """For a port in a snapshot: the file's path in the checkout's repository, or else in the ports tree."""
    if own := own_source(port, file):
        return name_of_own(port, own)
    name = _in_checkout(port, file) if port.checkout else None
    return name and frozen_checkout(port).record.folder + name


def name_of_own(port: Port, path: Path) -> str:
    """The same for a file of the recipe's, such as the recipe itself."""
    return (frozen_checkout(port).record.folder if port.is_project else "") + port.name_at_home(path)


def with_published_names(port: Port, text: str) -> str:
    """What a compiler or a test said, with the checkout's files named by their paths in the repository."""

    def named(found: re.Match[str]) -> str:
        is_place = "/" in found[0] or re.match(r":\d", text[found.end() : found.end() + 2])
        return (is_place and len(found[0]) < 1000 and published_name(port, found[0])) or found[0]

    top = posixpath.normpath(f"{places.source_dir(port)}/{port.checkout_into}")
    return _PATH.sub(named, text).replace(f"{top}/", frozen_checkout(port).record.folder)  # a name may hold spaces


def _in_checkout(port: Port, file: str) -> str | None:
    """A relative name starts at the source folder or, with `..`, at the build folder or one below it."""
    assert port.checkout
    source = places.source_dir(port)
    top = posixpath.normpath(f"{source}/{port.checkout_into}")
    path = posixpath.normpath(posixpath.join(source, re.sub(r"^(\.\./)+src/", "", file)))
    if "\0" in path or not path.startswith(f"{top}/"):
        return None
    name = path.removeprefix(f"{top}/")
    if port.snapshot_of:
        return name if name in frozen_checkout(port).files else None
    return name if (found := inside(port.checkout, name)) and os.path.isfile(found) else None


def _candidates(port: Port, file: str) -> Iterator[str]:
    for mount, folder in ((places.TESTS, "tests"), (places.FILES, "files")):
        if file.startswith(f"{mount}/"):
            yield folder + file.removeprefix(mount)
    for source in port.recipe.source:
        into = posixpath.normpath(source.into or ".")
        if source.path and not source.serves and (into == "." or file.startswith(f"{into}/")):
            below = file.removeprefix(f"{into}/")
            yield f"{source.path}/{below}"
            if posixpath.basename(source.path) == below:
                yield source.path
