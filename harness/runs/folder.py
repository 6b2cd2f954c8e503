"""What a run's folder holds besides its record, so that the folder alone is enough to repeat the run."""

from pathlib import Path

from msgspec.structs import replace

from harness.credentials import without_credentials
from harness.errors import InputError
from harness.inputs.changes import describe_changes
from harness.jail.locks import LOCK, Lock, read_lock
from harness.phases.context import Build
from harness.recipe.port import Port
from harness.recipe.tree import RECIPE
from harness.runs.build import stored
from harness.spirv.compiler import MANIFEST, read_manifest
from harness.store.files import copy_file, copy_tree, remove_tree, write_json
from harness.store.records import PortRecord, SpirvRecord
from harness.text import read_text

TREE, PACKAGES = "tree", "packages"


def log_name(port: Port) -> str:
    return f"{port.slug}.log"


def keep_port(port: Port, folder: Path, *, credentials: bool = False) -> None:
    """Copy the port's files into the run's own tree."""
    kept = replace(port, tree=folder / TREE)
    copy_tree(port.folder, kept.folder)
    if port.patch_folder.is_dir():
        copy_tree(port.patch_folder, kept.patch_folder)
    text = read_text(port.folder / RECIPE)
    if not credentials and (clean := without_credentials(text)) != text:
        remove_tree((kept.folder / RECIPE).resolve())
        (kept.folder / RECIPE).write_text(clean, encoding="utf-8")


def publish(build: Build, record: PortRecord) -> PortRecord:
    """Put the package, the list of modules and the resolved packages into the folder, and name them in the record."""
    folder, port = build.run_folder, build.port
    write_json(folder / TREE / "recipes" / port.origin / LOCK, Lock.of(build.jail.architecture, build.jail.used))
    record = replace(record, drift=_drift(build))
    made = build.built or build.modules
    if (made / MANIFEST).exists():
        manifest = f"{port.slug}.spirv.json"
        copy_file(made / MANIFEST, folder / manifest)
        record = replace(record, spirv=SpirvRecord(modules=len(read_manifest(made).modules), manifest=manifest))
    if build.built is None:
        return record
    facts = stored.read_facts(build.built)
    assert facts.package and facts.package.sbom
    # A folder for each category, since two of them may hold ports of one name.
    home = f"{PACKAGES}/{port.origin.partition('/')[0]}"
    (folder / home).mkdir(parents=True, exist_ok=True)
    for name in (facts.package.path, facts.package.sbom):
        copy_file(build.built / name, folder / home / name)
    path, sbom = f"{home}/{facts.package.path}", f"{home}/{facts.package.sbom}"
    return replace(record, package=replace(facts.package, path=path, sbom=sbom))


def _drift(build: Build) -> tuple[str, ...]:
    """How the packages that were used differ from those of the port's lock."""
    path = build.port.folder / LOCK
    if not path.exists():
        return ()
    try:
        pinned = read_lock(path).pins()
    except InputError as error:
        return (error.message,)
    pinned = {request: root for request, root in pinned.items() if request in build.inputs.pins} or pinned
    old, new = (
        {f"package {package.name}": f"{package.version} {package.sha256}" for root in pins.values() for package in root}
        for pins in (pinned, build.inputs.pins)
    )
    return tuple(describe_changes(old, new))


def write_index(folder: Path, ports: tuple[PortRecord, ...]) -> None:
    """Make the packages a flat repository: `deb [trusted=yes] file:FOLDER/packages ./`."""
    stanzas = [
        f"{package.control}Filename: ./{package.path.removeprefix(PACKAGES + '/')}\n"
        f"Size: {(folder / package.path).stat().st_size}\nSHA256: {package.sha256}\n"
        for port in ports
        if (package := port.package)
    ]
    if stanzas:
        (folder / PACKAGES / "Packages").write_text("\n".join(stanzas), encoding="utf-8")
