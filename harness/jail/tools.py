"""Tools that the base system's archive lacks. Each is a few pinned packages, unpacked into a folder that jobs mount.

A pin is the record that locks hold of any package. Its path starts with its registry, and is never an address.
"""

import functools
import importlib
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from harness.errors import HarnessError, HostError
from harness.jail.jail import Jail
from harness.jail.jobs import Log
from harness.store.files import digest, file_digest, walk
from harness.store.records import DebianPackage

Packages = tuple[DebianPackage, ...]
# By the first part of a pin's path. They are imported only when needed, since they bring the HTTP client.
_REGISTRIES = {"conda-forge": "conda_forge", "pypi": "pypi"}


class Registry(Protocol):
    """A file of providers/."""

    NETWORK_HINT: str

    def places(self, path: str) -> Iterator[Callable[[Path], None]]:
        """The ways to get the file, unverified, in the order in which to try them."""

    def extract(self, file: Path, folder: Path, only: Callable[[str], bool]) -> None: ...


class Tool(Struct, frozen=True):
    name: str
    keep: tuple[str, ...]  # globs, for the files of its packages that it needs; they are laid side by side
    packages: dict[str, Packages]  # by Debian's name of the architecture

    @property
    def request(self) -> str:
        """Its key in a lock."""
        return f"tool:{self.name}"

    def needs(self, path: str) -> bool:
        return any(fnmatchcase(path, glob) for glob in self.keep)


def packages_for(tool: Tool, architecture: str) -> Packages:
    if architecture not in tool.packages:
        raise HostError(f"{tool.name} is pinned only for {' and '.join(tool.packages)}, and this is {architecture}")
    return tool.packages[architecture]


def pin_tool(jail: Jail, tool: Tool) -> Packages:
    """The lock's packages; else those of this release, or those that have taken their place in this cache."""
    if tool.request not in jail.used:
        if not (packages := jail.pins.get(tool.request)):
            own = packages_for(tool, jail.architecture)
            packages = jail.cache.load("resolutions", digest(own), Packages) or own
        jail.used[tool.request] = packages
    return jail.used[tool.request]


def secure_tool(jail: Jail, tool: Tool) -> None:
    """Debian's unstable suite drops a version when the next arrives. So a tool from there is fetched before it enters
    a key, and if no archive has it any longer, today's version is pinned in its place. A lock's pin never moves."""
    packages = pin_tool(jail, tool)
    if jail.pins or jail.base.offline or not all(map(_is_debian, packages)):
        return
    if jail.cache.find("tools", _key(tool, packages)):
        return
    try:
        jail.download(packages, jail.base.notify)
    except HostError:
        from harness.jail.providers.apt.unstable import successors

        if (newer := successors(jail.base, packages)) == packages:
            raise
        changed = ", ".join(f"{package.name} {package.version}" for package in newer if package not in packages)
        jail.base.notify(f"Debian has dropped packages that are pinned for {tool.name}. It now has {changed}")
        jail.download(newer, jail.base.notify)
        jail.cache.save("resolutions", digest(packages_for(tool, jail.architecture)), newer)
        jail.used[tool.request] = newer


def tool_folder(jail: Jail, tool: Tool, packages: Sequence[DebianPackage], log: Log) -> Path:
    def make(folder: Path) -> None:
        for package, file in zip(packages, fetch_packages(jail, packages, log), strict=True):
            with jail.cache.scratch() as content:
                _extractor(package)(file, content, tool.needs)
                # A lock may name any package, so no link of one is followed.
                for name, entry in list(walk(content)):
                    if tool.needs(name) and not entry.is_dir(follow_symlinks=False):
                        (content / name).rename(folder / entry.name)

    return jail.cache.obtain("tools", _key(tool, packages), make)


def fetch_packages(jail: Jail, packages: Sequence[DebianPackage], log: Log) -> list[Path]:
    """Each is filed by its hash, so `gc` keeps it for as long as a lock or a kept run names it."""
    debs = list(filter(_is_debian, packages))
    files = dict(zip(debs, jail.download(debs, log), strict=True))
    return [
        files.get(package)
        or jail.cache.obtain("distfiles", package.sha256, functools.partial(_fetch, jail, package, log)) / "distfile"
        for package in packages
    ]


def _fetch(jail: Jail, package: DebianPackage, log: Log, folder: Path) -> None:
    named = f"{package.name} {package.version}"
    jail.base.need_network(named)
    log(f"=>> Downloading {named}" + f", {package.size / (1 << 20):.1f} MiB" * bool(package.size))
    registry, errors = _registry(package), []
    try:
        for get in registry.places(package.path.partition("/")[2]):
            try:
                get(folder / "distfile")
            except HarnessError as error:
                errors.append(error.message)
                continue
            if (found := file_digest(folder / "distfile")) == package.sha256:
                return
            errors.append(f"its sha256 is {found}, and {package.sha256} is pinned")
    except HostError as error:
        errors.append(error.message)
    hint = f"{registry.NETWORK_HINT}; if the file is gone, `harness jail update` and `harness lock` choose again"
    raise HostError(f"cannot download {named}: {'; '.join(errors)}", hint)


def _key(tool: Tool, packages: Sequence[DebianPackage]) -> str:
    return digest([tool.keep, [package.sha256 for package in packages]])


def _is_debian(package: DebianPackage) -> bool:
    return package.path.partition("/")[0] not in _REGISTRIES


def _registry(package: DebianPackage) -> Registry:
    return importlib.import_module(f"harness.jail.providers.{_REGISTRIES[package.path.partition('/')[0]]}")


def _extractor(package: DebianPackage) -> Callable[[Path, Path, Callable[[str], bool]], None]:
    from harness.jail.providers.apt.unstable import extract

    return extract if _is_debian(package) else _registry(package).extract
