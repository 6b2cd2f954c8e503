"""spirv: compile and validate the declared shaders; and, after the build, the modules that it made."""

from contextlib import nullcontext

from msgspec.structs import replace

from harness.phases.context import Build
from harness.recipe import places
from harness.recipe.schema import Spirv
from harness.spirv.compiler import compile_shaders
from harness.spirv.tasks import Expansion, collect, expand


def spirv(build: Build) -> None:
    if (section := build.recipe.spirv) is None:
        return
    build.announce("Compiling shaders")
    build.script(section.pre, section)
    _compile(build, section, expand(section, build.folder("src")))


def collect_modules(build: Build) -> None:
    if (section := build.recipe.spirv) and section.collect:
        build.announce("Collecting SPIR-V modules")
        folders = {f"{places.work_dir(build.port)}/{name}": build.folder(name) for name in ("build", "src")}
        _compile(build, section, collect(section, folders))


def _compile(build: Build, section: Spirv, expansion: Expansion) -> None:
    """The compiler sees the source read-only, and none of the recipe's variables or other ports' files."""
    for rule in expansion.stale:
        build.log.line(f"recipe.yaml: warning: the shader rule for {rule} applies to no module")
    for item in expansion.excluded:
        build.log.line(f"=> Left out: {item.source} {item.variant}: {item.reason}")
    if not expansion.tasks and not expansion.excluded:
        return
    job, cache = build.job(section), build.cache
    mounts = tuple(replace(mount, writable=False) for mount in job.mounts if mount.target.startswith("/construction"))
    with nullcontext(cache.mutable("spirv", build.port.slug)) if build.settings.cache else cache.scratch() as kept:
        ended = compile_shaders(
            build.jail,
            expansion.tasks,
            view=replace(job, env=dict(places.BASE_ENV), mounts=mounts),
            modules=build.modules,
            cache=kept,
            excluded=expansion.excluded,
            jobs=build.jobs,
            log=build.log.line,
            progress=lambda done, total: build.progress(f"{done}/{total} modules", done / total),
        )
    build.check(ended, section)
