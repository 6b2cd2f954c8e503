"""PyPI: where a wheel is, on the indexes that the user's pip is set to, and what it holds."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.errors import HostError
from harness.sources.download import download
from harness.sources.pip import distributions, pip_session
from harness.sources.unpack import unpack

NETWORK_HINT = "check the network and pip's index-url"


def places(path: str) -> Iterator[Callable[[Path], None]]:
    """`path` is PROJECT/FILE."""
    project, _, name = path.partition("/")
    found = [package for package in distributions(project, "wheel") if package.filename == name]
    if not found:
        raise HostError(f"pip's index has no {name}")
    for package in found:
        yield functools.partial(download, package.url, progress=lambda *_: None, session=pip_session(), verified=True)


def extract(file: Path, folder: Path, only: Callable[[str], bool]) -> None:
    unpack(file, file.name, folder, only)
