"""What builds make for later phases, for other ports and for later runs: installed files, build trees and modules."""

import copy
import hashlib
import os
import stat
import threading
from collections.abc import Mapping
from pathlib import Path

from harness.errors import PortError
from harness.store.cache import LOCAL, Cache
from harness.store.files import copy_tree, digest, file_digest, tree_part, walk


class Evicted(Exception):
    """A part of a cached build is gone or damaged, so the port must be built again."""


def payload_digest(stage: Path) -> tuple[str, dict[str, str]]:
    """Its hash, and that of each file. Unlike a source's hash, this one counts every mode and empty folders."""
    content, modes, hashes = hashlib.sha256(), [], {}
    for name, entry in walk(stage):
        mode = entry.stat(follow_symlinks=False).st_mode
        if stat.S_ISREG(mode):
            hashes[name] = file_digest(entry.path)
        content.update(tree_part(name, entry.path, mode, hashes.get(name)))
        modes.append(f"{name}\0{mode:o}")
    return hashlib.sha256(os.fsencode(content.hexdigest() + "\0".join(modes))).hexdigest(), hashes


def find_product(cache: Cache, kind: str, key: str) -> Path | None:
    return cache.find(kind, LOCAL + key) or cache.find(kind, key)


class Products:
    """Those that must not outlast the run go into the folder `aside`, and the others into the cache."""

    def __init__(self, cache: Cache, aside: Path) -> None:
        self._cache, self._aside = cache, aside
        self._guard, self._mark = threading.Lock(), ""
        self._hashes: dict[Path, Mapping[str, str]] = {}

    def local(self) -> "Products":
        """The same, but what is put into it never leaves this machine."""
        local = copy.copy(self)
        local._mark = LOCAL
        return local

    def find(self, kind: str, key: str) -> Path | None:
        aside = self._aside / kind / key
        return aside if aside.exists() else find_product(self._cache, kind, key)

    def need(self, kind: str, key: str) -> Path:
        if found := self.find(kind, key):
            return found
        raise Evicted(kind)

    def hashed(self, folder: Path, hashes: Mapping[str, str]) -> None:
        """These files of the folder need not be read again when it is put. Nothing may write to them until then."""
        self._hashes[folder] = hashes

    def put(self, kind: str, key: str, folder: Path, *, keep: bool) -> Path:
        hashes = self._hashes.pop(folder, None)
        if keep:
            return self._cache.put(kind, self._mark + key, folder, hashes)
        target = self._aside / kind / key
        with self._guard:
            if not target.exists():  # two ports may install the same files
                target.parent.mkdir(parents=True, exist_ok=True)
                folder.rename(target)
        return target

    def installed(self, payloads: Mapping[str, str], prefix: str) -> Path:
        """One folder with the files of these ports, to be mounted at the prefix. `payloads` is by origin."""
        folders = {origin: self.need("payloads", payload) / prefix.lstrip("/") for origin, payload in payloads.items()}
        if len(folders) == 1:
            return next(iter(folders.values()))
        key = digest(sorted(payloads.values()))
        if not any(folder.is_relative_to(self._aside) for folder in folders.values()):
            return self._cache.obtain("prefixes", key, lambda target: _merge(folders, target, prefix))
        if not (found := self._aside / "prefixes" / key).exists():
            with self._cache.scratch() as target:
                _merge(folders, target, prefix)
                self.put("prefixes", key, target, keep=False)
        return found


def _merge(folders: Mapping[str, Path], target: Path, prefix: str) -> None:
    owners: dict[str, tuple[str, bool]] = {}
    for origin, folder in folders.items():
        for name, entry in walk(folder):
            is_folder = stat.S_ISDIR(entry.stat(follow_symlinks=False).st_mode)
            other, was_folder = owners.setdefault(name, (origin, is_folder))
            if other != origin and not (is_folder and was_folder):
                raise PortError(
                    f"{other} and {origin} both install {prefix}/{name}",
                    "remove the file from one of them, in its `stage.post`",
                )
    for folder in folders.values():
        copy_tree(folder, target, merge=True)
