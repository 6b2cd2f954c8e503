"""package: the staged files as a .deb, with their provenance and a bill of materials."""

import os
import shutil
from pathlib import Path

from harness.engines.protocol import Job, Mount
from harness.phases.context import Build
from harness.phases.package.provenance import write_provenance
from harness.phases.package.sbom import bill_of_materials
from harness.phases.qa.staged import survey
from harness.recipe.places import BASE_ENV
from harness.recipe.port import PREFIX, is_port
from harness.runs.build import stored
from harness.spirv.compiler import MANIFEST
from harness.store.files import copy_tree, file_digest, remove_tree, walk, write_json
from harness.store.records import PackageRecord

# One thread, since the bytes of a compressor can depend on their number.
_PACK = 'dpkg-deb --root-owner-group --threads-max=1 -Zzstd --build /mnt/payload "/mnt/package/$1" >/dev/null'


def package(build: Build) -> None:
    port, staged = build.port, survey(build)
    build.announce("Building package")
    payload, output = build.scratch / "payload", build.scratch / "package"
    copy_tree(staged.top, payload)
    (payload / PREFIX.lstrip("/")).mkdir(parents=True, exist_ok=True)
    output.mkdir()
    payload_hash = stored.payload_digest(payload)

    # Debian takes the last hyphen for the start of the revision.
    revision = f"-{port.recipe.revision}" if port.recipe.revision or "-" in port.recipe.version else ""
    version = port.recipe.version + revision
    size = sum(-(-staged.host(path).stat().st_size // 1024) for path in staged.regular)
    control = _control(build, version, size)
    (payload / "DEBIAN").mkdir()
    (payload / "DEBIAN/control").write_text(control, encoding="utf-8")
    if any(".so" in name for name in staged.files):
        (payload / "DEBIAN/triggers").write_text("activate-noawait ldconfig\n")
    write_provenance(build, payload_hash, payload / "DEBIAN")
    for path in (payload, *(entry for _, entry in walk(payload))):
        os.utime(path, (port.epoch, port.epoch), follow_symlinks=False)

    name = f"port-{port.recipe.name}_{version}_{build.jail.architecture}.deb"
    _pack(build, payload, output, name)
    remove_tree(payload / "DEBIAN")
    sha256, sbom = file_digest(output / name), name.removesuffix(".deb") + ".cdx.json"
    write_json(output / sbom, bill_of_materials(build, sha256))
    if (build.modules / MANIFEST).exists():
        shutil.copyfile(build.modules / MANIFEST, output / MANIFEST)
    build.log.line(f"=> Package {name} sha256:{sha256}")
    if not build.cache.find("payloads", payload_hash, pull=False):
        build.cache.put("payloads", payload_hash, payload)
    record = PackageRecord(
        path=name,
        sha256=sha256,
        payload=payload_hash,
        files=tuple(staged.files),
        sbom=sbom,
        control=control,
        libraries=tuple(sorted(build.libraries)),
    )
    build.packaged = stored.Packaged(output, record)


def _pack(build: Build, payload: Path, output: Path, name: str) -> None:
    """With none of the recipe's variables, and no other port's programs on the path."""
    view = build.job()
    job = Job(
        root=view.root,
        argv=("sh", "-ec", _PACK, "package", name),
        env=BASE_ENV | {"SOURCE_DATE_EPOCH": str(build.port.epoch)},
        mounts=(Mount(payload, "/mnt/payload"), Mount(output, "/mnt/package", writable=True)),
        limits=view.limits,
    )
    build.check(build.run(job), None)


def _control(build: Build, version: str, size: int) -> str:
    recipe = build.recipe
    # A -dev package is there for the build; the library that it brought is among the computed ones.
    named = [*recipe.depends.run, *(name for name in recipe.depends.lib if is_port(name) or not name.endswith("-dev"))]
    depends = sorted(
        f"port-{build.plan.needs[name].name}" if is_port(name) else f"{name} (>= {least})" if least else name
        for name, least in (dict.fromkeys(named, "") | build.libraries).items()
    )
    fields = {
        "Package": f"port-{recipe.name}",
        "Version": version,
        "Architecture": build.jail.architecture,
        "Maintainer": recipe.maintainer or "unknown",
        "Installed-Size": str(size),
        "Depends": ", ".join(depends),
        "Section": build.port.origin.partition("/")[0],
        "Priority": "optional",
        "Homepage": recipe.www,
        "Description": recipe.comment.strip() or f"the port {build.port.origin}",
    }
    return "".join(f"{name}: {' '.join(value.split())}\n" for name, value in fields.items() if value.strip())
