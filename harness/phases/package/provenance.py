"""What a package says of its own making: enough to build it again after the tree has moved on."""

import io
import os
import tarfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.inputs.build import build_recipe
from harness.inputs.own_files import is_private
from harness.jail.locks import Lock
from harness.phases.context import Context
from harness.recipe.canonical import canonical
from harness.recipe.distinfo import format_distinfo
from harness.recipe.port import Distinfo, Port
from harness.recipe.public import public_recipe
from harness.recipe.schema import Recipe
from harness.sources.distfiles import distfile_of, downloaded
from harness.store.files import walk
from harness.store.inputs import Input, read_inputs, stored_form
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

    @property
    def configuration(self) -> str:
        return self.inputs.get("system configuration", "")


def write_provenance(context: Context, payload: str, folder: Path) -> None:
    port, resolution = context.port, context.resolution
    files = tuple(dict.fromkeys(distfile_of(port, source) for source in downloaded(port)))
    plist = resolution.plist and [*resolution.plist.files, *(f"@dir {name}" for name in resolution.plist.folders)]
    provenance = Provenance(
        origin=port.origin,
        key=resolution.inputs.key(),
        payload=payload,
        recipe=build_recipe(port),
        options=port.options,
        distinfo=format_distinfo(Distinfo(port.epoch, files)),
        plist=None if plist is None else "".join(f"{line}\n" for line in plist),
        inputs=stored_form(resolution.inputs.all),
        lock=Lock.of(context.jail.architecture, resolution.pins),
        ports=resolution.payloads,
    )
    document = msgspec.to_builtins(provenance, order="deterministic") | {"recipe": canonical(provenance.recipe)}
    text = msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"
    # Each release of the harness may make its keys and spell this file in its own way. That is no part of a build.
    original = context.plan.provenance
    if original and _substance(msgspec.json.decode(original, type=Provenance)) == _substance(provenance):
        text = original
    (folder / PROVENANCE).write_bytes(text)
    _archive(context.files.tree, folder / SOURCES, port)


def _substance(provenance: Provenance) -> tuple[Provenance, set[Input]]:
    """All that it says of the build. The recipe stands in it whole, and so needs no hashes."""
    recipe = public_recipe(provenance.recipe)
    real = {item for item in read_inputs(provenance.inputs) if item.kind not in ("harness", "recipe")}
    return replace(provenance, format=PROVENANCE_FORMAT, key="", inputs={}, recipe=recipe), real


def _archive(tree: Path, target: Path, port: Port) -> None:
    with tarfile.open(target, "w", format=tarfile.GNU_FORMAT) as archive:
        for name, entry in walk(tree):
            if is_private(port, port.tree / name):
                continue
            info = tarfile.TarInfo(name)
            info.mtime, info.mode = port.epoch, 0o755
            if entry.is_symlink():
                info.type, info.linkname = tarfile.SYMTYPE, os.readlink(entry)
            elif entry.is_dir():
                info.type = tarfile.DIRTYPE
            else:
                info.size, info.mode = entry.stat().st_size, entry.stat().st_mode & 0o777
            with open(entry, "rb") if info.isreg() else io.BytesIO() as content:
                archive.addfile(info, content)
