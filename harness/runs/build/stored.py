"""What a build leaves in the cache."""

import hashlib
import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.errors import PortError
from harness.recipe.port import PREFIX
from harness.runs.build.log import PortLog, Section
from harness.store.cache import Cache
from harness.store.files import copy_tree, digest, tree_digest, walk, write_json
from harness.store.records import PackageRecord, Record

LOG, FACTS = "build.log", "facts.json"
WORK, MODULES = "work", "modules"  # the two folders of a build's state


class Evicted(Exception):
    """A part of a cached build is gone or damaged, so the port must be built again."""


class Stored(Record, frozen=True, kw_only=True):
    """The facts of a finished build, or of a snapshot after a phase."""

    format: int = 1
    run: str
    engine: str
    sections: tuple[Section, ...]
    libraries: dict[str, str]
    package: PackageRecord | None = None  # its paths are names in the entry's folder


class Packaged(NamedTuple):
    """What the package phase made."""

    folder: Path
    record: PackageRecord


class Last(Record, frozen=True, kw_only=True):
    """An origin's latest build: what explains the next one, and where `shell` opens."""

    format: int = 1
    inputs: dict[str, str]
    options: dict[str, bool]
    failed: str | None = None


def write_facts(folder: Path, facts: Stored, log: PortLog) -> None:
    shutil.copyfile(log.path, folder / LOG)
    write_json(folder / FACTS, facts)


def read_facts(folder: Path) -> Stored:
    return msgspec.json.decode((folder / FACTS).read_bytes(), type=Stored)


def last_build(cache: Cache, origin: str) -> Last | None:
    return cache.load("last-builds", digest(origin), Last)


def remember(cache: Cache, origin: str, last: Last) -> None:
    if last_build(cache, origin) != last:
        cache.save("last-builds", digest(origin), last)


def part(cache: Cache, kind: str, key: str) -> Path:
    if found := cache.find(kind, key):
        return found
    raise Evicted(kind)


def payload_digest(stage: Path) -> str:
    """Unlike a source's hash, this one counts every mode and empty folders."""
    modes = "\0".join(f"{name}\0{entry.stat(follow_symlinks=False).st_mode:o}" for name, entry in walk(stage))
    return hashlib.sha256(os.fsencode(tree_digest(stage) + modes)).hexdigest()


def installed(cache: Cache, payloads: Mapping[str, str]) -> Path:
    """One folder with the files of these ports, to be mounted at the prefix. `payloads` is by origin."""
    folders = {origin: part(cache, "payloads", payload) / PREFIX.lstrip("/") for origin, payload in payloads.items()}
    if len(folders) == 1:
        return next(iter(folders.values()))

    def merge(target: Path) -> None:
        owners: dict[str, tuple[str, bool]] = {}
        for origin, folder in folders.items():
            for name, entry in walk(folder):
                is_folder = stat.S_ISDIR(entry.stat(follow_symlinks=False).st_mode)
                other, was_folder = owners.setdefault(name, (origin, is_folder))
                if other != origin and not (is_folder and was_folder):
                    raise PortError(f"{other} and {origin} both install {PREFIX}/{name}", "drop it from one of them")
        for folder in folders.values():
            copy_tree(folder, target, merge=True)

    return cache.obtain("prefixes", digest(sorted(payloads.values())), merge)
