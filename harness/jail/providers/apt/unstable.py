"""Single packages of Debian's unstable suite, which are unpacked and never installed."""

import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from debian.arfile import ArFile
from msgspec.structs import replace

from harness.jail.providers.apt.commands import DEBIAN_KEYRING, Apt, Repository
from harness.sources.unpack import unpack
from harness.store.records import DebianPackage

if TYPE_CHECKING:
    from harness.jail.base import Base

_SUITE = "sid"


def successors(base: "Base", packages: Sequence[DebianPackage]) -> tuple[DebianPackage, ...]:
    """Today's versions of a program's package, which comes first, and of its libraries, whose names can change."""
    program, *libraries = (package.name.partition("/")[0] for package in packages)
    repository = Repository(f"Debian {_SUITE}", (_SUITE,), "main", DEBIAN_KEYRING)
    apt = Apt(base.engine, base.cache, base.root, repository, base.provider().mirror)
    with base.cache.scratch() as lists:
        apt.update(lists)
        now = {_unversioned(name): name for name in apt.depends(lists, program)}
        found = [apt.show(lists, name) for name in (program, *(now.get(_unversioned(n), n) for n in libraries))]
    return tuple(replace(package, name=f"{package.name}/{_SUITE}") for package in found)


def _unversioned(name: str) -> str:
    return re.sub(r"\d+(t64)?$", "", name)


def extract(file: Path, folder: Path, only: Callable[[str], bool]) -> None:
    with file.open("rb") as deb, tempfile.NamedTemporaryFile(dir=folder) as data:
        shutil.copyfileobj(next(each for each in ArFile(fileobj=deb) if each.name.startswith("data.tar")), data)
        data.flush()
        unpack(Path(data.name), file.name, folder, only)
