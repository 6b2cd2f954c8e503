"""Makes a tree of recipes out of a package's provenance."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

import yaml

from harness.errors import InputError, PortError
from harness.jail.configuration import Configuration
from harness.phases.package.provenance import PROVENANCE, SOURCES, Provenance
from harness.recipe.canonical import canonical
from harness.recipe.graph import needed_ports
from harness.recipe.port import CHECKOUTS, LOCK, RECIPE
from harness.recipe.tree import ORIGIN, load_port
from harness.runs.restore.deb import control_file, members, read_provenance
from harness.sources.checkout.frozen import EDITS, RECORD
from harness.sources.unpack import unpack
from harness.store.files import copy_tree, write_atomic, write_json
from harness.store.records import configured


def restore_tree(package: Path, tree: Path) -> dict[str, Path]:
    """Fill the tree with the package's port and those that it needs, whose packages must lie near.

    Gives the packages by their origins, the given one first.
    """
    wanted = read_provenance(package)
    neighbours = [*package.parent.glob("port-*.deb"), *package.resolve().parent.parent.glob("*/port-*.deb")]
    pending, done = [(package, wanted)], {wanted.origin}
    for path, provenance in pending:
        _restore(path, provenance, tree)
        for origin in sorted(set(needed_ports(load_port(tree, provenance.origin))) - done):
            done.add(origin)
            pending.append(_find(origin, provenance.ports.get(origin), wanted.configuration, neighbours))
    return {provenance.origin: path for path, provenance in pending}


def stored_provenance(package: Path) -> bytes:
    """The file as the package holds it."""
    read_provenance(package)  # it refuses one that is damaged, or too new
    return control_file(package, PROVENANCE)


def _find(origin: str, payload: str | None, configuration: str, neighbours: list[Path]) -> tuple[Path, Provenance]:
    for path in neighbours:
        with suppress(InputError):  # someone else's file, or a damaged one
            provenance = read_provenance(path)
            if (provenance.origin, provenance.configuration) == (origin, configuration) and payload in (
                None,
                provenance.payload,
            ):
                return path, provenance
    raise InputError(
        f"the package was built with {origin}, whose package is not beside it", "copy it from the same run"
    )


def _restore(package: Path, provenance: Provenance, tree: Path) -> None:
    origin = provenance.origin
    if not ORIGIN.fullmatch(origin):
        raise InputError(f'{package}: "{origin}" is not a valid origin')
    archive, unpacked = tree / "sources.tar", tree / "unpacked"
    unpacked.mkdir(parents=True)
    archive.write_bytes(control_file(package, SOURCES))
    try:
        unpack(archive, SOURCES, unpacked)
    except PortError as error:
        raise InputError(f"{package}: {error.message}") from None
    for part in ("recipes", "patches"):
        source = unpacked / part / origin
        if source.resolve() != source.absolute() or not source.is_dir():
            raise InputError(f"{package}: its {SOURCES} lacks {part}/{origin}")
        copy_tree(source, tree / part / origin)
    shutil.rmtree(unpacked)
    archive.unlink()
    folder = tree / "recipes" / origin
    recipe = yaml.safe_dump(canonical(provenance.recipe), sort_keys=False)
    plist = provenance.plist and re.sub(r"(?m)^(?=@(?!dir )| )", "./", provenance.plist)  # names, not keywords
    for name, text in ((RECIPE, recipe), ("distinfo", provenance.distinfo), ("pkg-plist", plist)):
        (folder / name).unlink(missing_ok=True)
        if text is not None:
            (folder / name).write_text(text, encoding="utf-8")
    write_json(
        (folder / LOCK).with_stem(configured("recipe", Configuration.named(provenance.configuration).name)),
        provenance.lock,
    )
    if any(name == RECORD for name, _ in members(package, "control")):
        for name in (RECORD, EDITS):
            write_atomic(tree / CHECKOUTS / origin / name, control_file(package, name))
