"""Tools that the base system's archive lacks. Each is a few pinned packages, unpacked into a folder that jobs mount.

A pin is the record that locks hold of any package. Its path starts with its registry, and is never an address.
"""

import importlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from harness.errors import HarnessError, HostError
from harness.jail.jail import Jail
from harness.jail.jobs import Log
from harness.store.files import digest, file_digest
from harness.store.records import DebianPackage

_REQUEST = "tool:"
# By the first part of a pin's path. They are imported only for a download, since they bring the HTTP client.
_REGISTRIES = {"conda-forge": "conda_forge", "pypi": "pypi"}


class Registry(Protocol):
    """A file of providers/."""

    NETWORK_HINT: str

    def places(self, path: str) -> Iterator[Callable[[Path], None]]:
        """The ways to get the file, unverified, in the order in which to try them."""

    def extract(self, file: Path, folder: Path, scratch: Path) -> None: ...


class Tool(Struct, frozen=True):
    name: str
    keep: tuple[str, ...]  # globs, for the files of its packages that it needs; they are laid side by side
    packages: dict[str, tuple[DebianPackage, ...]]  # by Debian's name of the architecture

    @property
    def request(self) -> str:
        """Its key in a lock."""
        return _REQUEST + self.name


def is_tool(request: str) -> bool:
    return request.startswith(_REQUEST)


def pin_tool(jail: Jail, tool: Tool) -> tuple[DebianPackage, ...]:
    """The lock's packages, or else those of this release."""
    packages = jail.pins.get(tool.request) or packages_for(tool, jail.architecture)
    jail.used[tool.request] = packages
    return packages


def packages_for(tool: Tool, architecture: str) -> tuple[DebianPackage, ...]:
    if architecture not in tool.packages:
        raise HostError(f"{tool.name} is pinned only for {' and '.join(tool.packages)}, and this is {architecture}")
    return tool.packages[architecture]


def tool_folder(jail: Jail, tool: Tool, packages: Sequence[DebianPackage], log: Log) -> Path:
    def make(folder: Path) -> None:
        for package in packages:
            file = fetch_package(jail, package, log)
            with jail.cache.scratch() as content, jail.cache.scratch() as scratch:
                _registry(package).extract(file, content, scratch)
                for path in [path for glob in tool.keep for path in content.glob(glob)]:
                    path.rename(folder / path.name)

    return jail.cache.obtain("tools", digest([tool.keep, [package.sha256 for package in packages]]), make)


def fetch_package(jail: Jail, package: DebianPackage, log: Log) -> Path:
    """It is filed by its hash, so `gc` keeps it for as long as a lock or a kept run names it."""
    named = f"{package.name} {package.version}"

    def fetch(folder: Path) -> None:
        jail.base.need_network(named)
        log(f"=>> Downloading {named}, {package.size / (1 << 20):.1f} MiB")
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
        raise HostError(f"cannot download {named}: {'; '.join(errors)}", registry.NETWORK_HINT)

    return jail.cache.obtain("distfiles", package.sha256, fetch) / "distfile"


def _registry(package: DebianPackage) -> Registry:
    return importlib.import_module(f"harness.jail.providers.{_REGISTRIES[package.path.partition('/')[0]]}")
