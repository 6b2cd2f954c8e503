"""package: the staged files as a .deb, with their provenance and a bill of materials."""

import os
import shutil
import uuid
from contextlib import nullcontext
from pathlib import Path

from harness.engines.protocol import Job, Mount
from harness.inputs.build import FULL_PACKAGE
from harness.inputs.debian_version import SPELLING, debian_version
from harness.phases.context import WORK, Context
from harness.phases.package.hashing import hashing_meanwhile
from harness.phases.package.licence import licence_in
from harness.phases.package.provenance import write_provenance
from harness.phases.package.qa.staged import survey
from harness.phases.package.sbom import bill_of_materials
from harness.phases.package.stamp import ports_versions
from harness.phases.prepare.foreign import control_field, debian_names, keep_wheel
from harness.phases.result import Built, PhaseResult
from harness.phases.scripts import Scripts
from harness.recipe.places import BASE_ENV
from harness.recipe.port import PREFIX, is_port
from harness.recipe.public import public_recipe
from harness.spirv.compiler import MANIFEST
from harness.store.files import copy_tree, file_digest, make_folder, remove_tree, set_plain_modes, walk, write_json
from harness.store.products import payload_digest
from harness.store.records import PackageRecord

# One thread, since the bytes of a compressor can depend on their number.
_PACK = 'dpkg-deb --root-owner-group --threads-max=1 -Zzstd --build /mnt/payload "/mnt/package/$1" >/dev/null'


def package(context: Context) -> PhaseResult:
    port, staged = context.port, survey(context)
    context.announce("Building package")
    payload, output = context.scratch / "payload", context.scratch / "package"
    copy_tree(staged.top, payload, share=True)  # no recipe code writes to the stage from here on
    payload.chmod(0o755)
    make_folder(payload / PREFIX.lstrip("/"))
    output.mkdir()
    payload_hash, hashes = payload_digest(payload)

    version = debian_version(port.marked_version) if context.plan.has(SPELLING) else port.marked_version
    # Debian takes the last hyphen for the start of the revision.
    version += f"-{port.recipe.revision}" if port.recipe.revision or "-" in version else ""
    name = f"port-{port.recipe.name}_{version}_{context.jail.architecture}.deb"
    with licence_in(context, payload) if context.plan.has(FULL_PACKAGE) else nullcontext(0) as licence_size:
        sizes = (licence_size, *(staged.host(path).stat().st_size for path in staged.regular))
        control = _control(context, version, sum(-(-size // 1024) for size in sizes))
        make_folder(payload / "DEBIAN")
        (payload / "DEBIAN/control").write_text(control, encoding="utf-8")
        if any(".so" in file for file in staged.files):
            (payload / "DEBIAN/triggers").write_text("activate-noawait ldconfig\n")
        write_provenance(context, payload_hash, payload / "DEBIAN")
        set_plain_modes(payload / "DEBIAN")
        for path in (payload, *(entry for _, entry in walk(payload))):
            os.utime(path, (port.epoch, port.epoch), follow_symlinks=False)
        work = context.state / WORK
        with hashing_meanwhile(work, *((work / "src", work / "build") if context.settings.cache else ())) as others:
            _pack(context, payload, output, name)
        remove_tree(payload / "DEBIAN")
    sha256, sbom = file_digest(output / name), name.removesuffix(".deb") + ".cdx.json"
    write_json(output / sbom, bill_of_materials(context, sha256))
    if (context.modules / MANIFEST).exists():
        shutil.copyfile(context.modules / MANIFEST, output / MANIFEST)
    stamped = port.checkout or ports_versions(context.plan, control)  # which gives it another hash
    context.log.line(f"=> Package {name}" + ("" if stamped else f" sha256:{sha256}"))
    context.products.hashed(work, others | {f"{staged.top.name}/{path}": each for path, each in hashes.items()})
    if context.jail.cache.find("payloads", payload_hash, pull=False):
        remove_tree(payload)  # now, since dropping a link changes what the cache notes of the build tree's files
    else:
        context.products.hashed(payload, hashes)
        context.products.put("payloads", payload_hash, payload, keep=context.settings.cache)
    record = PackageRecord(
        path=name,
        sha256=sha256,
        payload=payload_hash,
        files=tuple(staged.files),
        sbom=sbom,
        wheel=keep_wheel(context, output),
        control=control,
        libraries=tuple(sorted(context.earlier.libraries)),
    )
    return PhaseResult(built=Built(id=uuid.uuid4().hex, folder=output, package=record))


def _pack(context: Context, payload: Path, output: Path, name: str) -> None:
    """With none of the recipe's variables, and no other port's programs on the path."""
    scripts = Scripts(context)
    view = scripts.job()
    job = Job(
        root=view.root,
        argv=("sh", "-ec", _PACK, "package", name),
        env=BASE_ENV | {"SOURCE_DATE_EPOCH": str(context.port.epoch)},
        mounts=(Mount(payload, "/mnt/payload"), Mount(output, "/mnt/package", writable=True)),
        limits=view.limits,
    )
    scripts.run(job)


def _control(context: Context, version: str, size: int) -> str:
    recipe = public_recipe(context.recipe)
    # A -dev package is there for the build; the library that it brought is among the computed ones.
    named = [*recipe.depends.run, *(name for name in recipe.depends.lib if is_port(name) or not name.endswith("-dev"))]
    depends = sorted(
        f"port-{context.plan.needs[name].name}" if is_port(name) else f"{name} (>= {least})" if least else name
        for name, least in (dict.fromkeys(debian_names(context, named), "") | context.earlier.libraries).items()
    )
    fields = {
        "Package": f"port-{recipe.name}",
        "Version": version,
        "Architecture": context.jail.architecture,
        "Maintainer": recipe.maintainer or "unknown",
        "Installed-Size": str(size),
        "Depends": ", ".join(depends),
        **control_field(context),
        "Section": context.port.origin.partition("/")[0],
        "Priority": "optional",
        "Homepage": recipe.www,
        "Description": recipe.comment.strip() or f"the port {context.port.origin}",
    }
    text = "".join(f"{name}: {' '.join(value.split())}\n" for name, value in fields.items() if value.strip())
    origin = f" It is built from the port {context.port.origin}.\n"
    return text + origin if context.plan.has(FULL_PACKAGE) else text
