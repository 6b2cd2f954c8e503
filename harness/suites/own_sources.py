"""Tells which file of the ports tree, if any, a file of a port's build is."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from harness.recipe import places
from harness.recipe.port import Port
from harness.store.files import inside


def own_source(port: Port, file: str) -> Path | None:
    """`file` starts at the unpacked source, or is a path in the jail. The answer lies below the port's folder."""
    for relative in _candidates(port, posixpath.normpath(file)) if "\0" not in file else ():
        if (path := inside(port.folder, relative)) and os.path.isfile(path):
            return port.folder / posixpath.normpath(relative)
    return None


def _candidates(port: Port, file: str) -> Iterator[str]:
    for mount, folder in ((places.TESTS, "tests"), (places.FILES, "files")):
        if file.startswith(f"{mount}/"):
            yield folder + file.removeprefix(mount)
    for source in port.recipe.source:
        into = posixpath.normpath(source.into or ".")
        if source.path and (into == "." or file.startswith(f"{into}/")):
            below = file.removeprefix(f"{into}/")
            yield f"{source.path}/{below}"
            if posixpath.basename(source.path) == below:
                yield source.path
