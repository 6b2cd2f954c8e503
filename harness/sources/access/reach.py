"""The rule: public addresses, the user's own mirrors, files inside the tree, and what HARNESS_ALLOW_SOURCES lists."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from harness.credentials import without_credentials
from harness.errors import InputError
from harness.sources.access.addresses import Address, parse_address
from harness.store.cache import default_folder
from harness.store.keys import CLUSTER_FILE, SECRET_FILE

VARIABLE = "HARNESS_ALLOW_SOURCES"
_MIRROR_VARIABLES = ("HARNESS_GITHUB_URL", "HARNESS_DEBIAN_MIRROR", "HARNESS_DEBIAN_SNAPSHOT")


class Refused(InputError):
    """It depends on the address alone, so it tells nothing of what is there."""

    def __init__(self, what: str, prefix: str) -> None:
        super().__init__(f"a recipe may not reach {what}", f"if you trust it, set or extend {allowing(prefix)}")


def allowing(prefix: str) -> str:
    return f"{VARIABLE}={shlex.quote(prefix)}"


@dataclass(frozen=True)
class Reach:
    tree: Path | None  # a tree of ports; a checkout also holds what git ignores, and so counts as none
    mirrors: Callable[[], Iterable[str | None]] = tuple  # the user's, beyond pip's and those that variables name
    anywhere: bool = False

    def allows(self, address: Address) -> bool:
        """Whether the user vouches for it. Only then may it be private, and only then is it offered their logins."""
        return self.anywhere or any(prefix.covers(address) for prefix in self._prefixes())

    def file(self, url: str) -> Path:
        address = understood(url)
        if not (self._is_inside_tree(address.file) or self.allows(address)):
            what = "outside the tree, or among its dot files, logs and keys" if self.tree else "on this machine"
            raise Refused(f"a file {what}", address.as_prefix())
        return address.file

    def _is_inside_tree(self, path: Path) -> bool:
        if self.tree is None or not path.is_relative_to(tree := self.tree.resolve()):
            return False
        steps, cache = path.relative_to(tree).parts, default_folder().resolve()
        in_cache = cache.is_relative_to(tree) and path.is_relative_to(cache)
        if in_cache or steps[:1] == ("logs",) or any(step.startswith(".") for step in steps):
            return False
        # The harness's keys, runs and caches may lie under any name, so they are known by their files.
        folders = path.parents[: max(0, len(steps) - 1)]
        kept = any(os.path.isfile(folder / mark) for folder in folders for mark in ("run.json", "v1/claims"))
        return not (kept or path.name in (SECRET_FILE, CLUSTER_FILE))

    def _prefixes(self) -> Iterator[Address]:
        yield from [_listed(word) for word in os.environ.get(VARIABLE, "").split()]
        for mirror in self._own_mirrors():
            if mirror and (address := parse_address(mirror)):
                yield replace(address, written_port=address.port)

    def _own_mirrors(self) -> Iterator[str | None]:
        """Those that take a program to find come last."""
        from harness.sources.pip import pip_settings

        yield from (word for name in _MIRROR_VARIABLES for word in os.environ.get(name, "").split())
        yield from pip_settings().indexes
        yield from self.mirrors()


def understood(text: str) -> Address:
    if address := parse_address(text):
        return address
    raise InputError("the address is not valid", "write it as SCHEME://HOST/PATH, with odd characters as %XX")


def _listed(word: str) -> Address:
    address = parse_address(word)
    if not address or (address.scheme == "file" and not os.path.isabs(address.path)):
        hint = "list prefixes such as https://files.example.org/ or file:///srv/distfiles, with spaces between"
        raise InputError(f'{VARIABLE}: "{without_credentials(word)}" is not the start of an address', hint)
    return address
