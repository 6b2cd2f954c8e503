"""What a package says of its own making: enough to build it again after the tree has moved on."""

import io
import os
import tarfile
from pathlib import Path

import msgspec

from harness.inputs.build import build_recipe
from harness.jail.locks import Lock
from harness.phases.context import Build
from harness.recipe.canonical import canonical
from harness.recipe.distinfo import format_distinfo
from harness.recipe.port import Distinfo
from harness.recipe.schema import Recipe
from harness.sources.distfiles import distfile_of, downloaded
from harness.store.files import walk
from harness.store.records import Record

PROVENANCE, SOURCES = "provenance.json", "sources.tar"
PROVENANCE_FORMAT = 1


class Provenance(Record, frozen=True, kw_only=True):
    format: int = PROVENANCE_FORMAT
    origin: str
    key: str
    payload: str
    recipe: Recipe
    options: dict[str, bool]
    distinfo: str
    plist: str | None
    inputs: dict[str, str]
    lock: Lock  # the name, version and hash of every package in the build root
    ports: dict[str, str]  # the payload of each port in the build root


def write_provenance(build: Build, payload: str, folder: Path) -> None:
    port, inputs = build.port, build.inputs
    files = tuple(dict.fromkeys(distfile_of(port, source) for source in downloaded(port)))
    plist = inputs.plist and [*inputs.plist.files, *(f"@dir {name}" for name in inputs.plist.folders)]
    provenance = Provenance(
        origin=port.origin,
        key=inputs.key(),
        payload=payload,
        recipe=build_recipe(port),
        options=port.options,
        distinfo=format_distinfo(Distinfo(port.epoch, files)),
        plist=None if plist is None else "".join(f"{line}\n" for line in plist),
        inputs=inputs.all,
        lock=Lock.of(build.jail.architecture, inputs.pins),
        ports={origin: build.plan.needs[origin].payload for origin in inputs.ports},
    )
    document = msgspec.to_builtins(provenance, order="deterministic") | {"recipe": canonical(provenance.recipe)}
    text = msgspec.json.format(msgspec.json.encode(document), indent=1)
    (folder / PROVENANCE).write_bytes(text + b"\n")
    _archive(build.frozen.tree, folder / SOURCES, port.epoch)


def _archive(tree: Path, target: Path, epoch: int) -> None:
    with tarfile.open(target, "w", format=tarfile.GNU_FORMAT) as archive:
        for name, entry in walk(tree):
            info = tarfile.TarInfo(name)
            info.mtime, info.mode = epoch, 0o755
            if entry.is_symlink():
                info.type, info.linkname = tarfile.SYMTYPE, os.readlink(entry)
            elif entry.is_dir():
                info.type = tarfile.DIRTYPE
            else:
                info.size, info.mode = entry.stat().st_size, entry.stat().st_mode & 0o777
            with open(entry, "rb") if info.isreg() else io.BytesIO() as content:
                archive.addfile(info, content)
