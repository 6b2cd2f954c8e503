"""spirv: compile and validate the declared shaders; and, after the build, the modules that it made."""

from contextlib import nullcontext

from msgspec.structs import replace

from harness.phases.context import Context
from harness.phases.result import NOTHING, PhaseResult
from harness.phases.scripts import Scripts
from harness.recipe import places
from harness.spirv.compiler import compile_shaders
from harness.spirv.tasks import Expansion, collect, expand
from harness.spirv.tools import refuse_unpinned


def spirv(context: Context) -> PhaseResult:
    if (section := context.recipe.spirv) is None:
        return NOTHING
    context.announce("Compiling shaders")
    scripts = Scripts(context, section)
    if not context.configured:
        scripts.script(section.pre)
    return _compile(context, scripts, expand(section, context.folder("src"), only_glsl=context.plan.only_glsl))


def collect_modules(context: Context) -> PhaseResult:
    if (section := context.recipe.spirv) and section.collect:
        context.announce("Collecting SPIR-V modules")
        folders = {f"{places.work_dir(context.port)}/{name}": context.folder(name) for name in ("build", "src")}
        return _compile(context, Scripts(context, section), collect(section, folders))
    return NOTHING


def _compile(context: Context, scripts: Scripts, expansion: Expansion) -> PhaseResult:
    """The compiler sees the source read-only, and none of the recipe's variables or other ports' files."""
    for rule in expansion.stale:
        context.log.line(f"recipe.yaml: warning: the shader rule for {rule} applies to no module")
    for item in expansion.excluded:
        context.log.line(f"=> Left out: {item.source} {item.variant}: {item.reason}")
    result = PhaseResult(stale_rules=(*context.earlier.stale_rules, *expansion.stale))
    if not expansion.tasks and not expansion.excluded:
        return result
    refuse_unpinned(expansion.tasks, context.jail, context.port.origin)
    job, cache = scripts.job(), context.jail.cache
    mounts = tuple(replace(mount, writable=False) for mount in job.mounts if mount.target.startswith("/construction"))
    with nullcontext(cache.mutable("spirv", context.port.slug)) if context.settings.cache else cache.scratch() as kept:
        ended = compile_shaders(
            context.jail,
            expansion.tasks,
            view=replace(job, env=dict(places.BASE_ENV), mounts=mounts),
            modules=context.modules,
            cache=kept,
            excluded=expansion.excluded,
            jobs=context.jobs,
            log=context.log.line,
            progress=lambda done, total: context.progress(f"{done}/{total} modules", done / total),
        )
    scripts.check(ended)
    return result
