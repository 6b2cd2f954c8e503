"""Compiles a build's shaders again with debug information, for the checks. The package has none of these modules."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from harness.engines.limits import overrun
from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError, PortError
from harness.guest.protocol.compiler import Task
from harness.guest.spirv.compilers.table import LANGUAGES
from harness.jail.usual import usual_jail
from harness.phases.context import Context
from harness.phases.result import Built
from harness.pool import share
from harness.recipe import places
from harness.recipe.schema import Spirv
from harness.spirv.compiler import PACKAGES, ShadersFailed, compile_shaders, compiler_digest, read_manifest
from harness.spirv.tasks import expand
from harness.store.files import digest, file_digest, inside
from harness.store.records import Module

_KIND = "debug-modules"


def debug_modules(context: Context, built: Built) -> Path | None:
    """A folder in which each bears the hash of the plain module. None if the recipe compiles no shader."""
    section, products = context.recipe.spirv, context.products
    if not section or not section.shaders:
        return None
    key = digest([built.id, compiler_digest()])
    if found := products.find(_KIND, key):
        return found
    cache = context.jail.cache
    with cache.scratch() as plain, cache.scratch() as twins, cache.scratch() as folder:
        tree = products.need("trees", built.id)
        tasks = _tasks(context, section, built, tree)
        if chosen := list({task.name: task for some in tasks.values() for task in some}.values()):
            context.log.line(f"=>> Compiling {len(tasks)} modules with debug information")
            # The build may have changed a source since. Only one that still gives the plain module has the right lines.
            _compile(context, section, chosen, tree, plain)
            _compile(context, section, [dataclasses.replace(task, debug=True) for task in chosen], tree, twins)
        for module in tasks:
            again, twin = plain / f"{module.name}.spv", twins / f"{module.name}.spv"
            if again.is_file() and twin.is_file() and file_digest(again) == module.sha256:
                twin.rename(folder / f"{module.sha256}.spv")
            else:
                context.log.line(f"=>> {module.name} gets no debug information: {module.source} no longer gives it")
        return products.put(_KIND, key, folder, keep=context.settings.cache)


def _tasks(context: Context, section: Spirv, built: Built, tree: Path) -> dict[Module, list[Task]]:
    """Those of each module's source and variant. Where several sources give one module, the first stands for all."""
    source, tasks = inside(tree, "src"), defaultdict(list)
    try:
        for task in expand(section, source, only_glsl=context.plan.only_glsl).tasks if source else ():
            tasks[task.source, task.variant].append(task)
    except (PortError, OSError) as error:
        context.log.line(f"=>> The modules get no debug information, since the build removed their sources: {error}")
        return {}
    modules = sorted(read_manifest(built.folder).modules, key=lambda each: (each.source, each.name), reverse=True)
    found = {}
    for module in {each.sha256: each for each in modules if (each.source, each.variant) in tasks}.values():
        own = tasks[module.source, module.variant]
        if (language := LANGUAGES[own[0].language]).has_lines:
            found[module] = own
        else:
            context.log.line(f"=>> {module.name} gets no debug information: {language.title}'s compiler writes none")
    return found


def _compile(context: Context, section: Spirv, tasks: Sequence[Task], tree: Path, folder: Path) -> None:
    jail, port, settings = usual_jail(context.jail), context.port, context.settings
    limits = Limits(seconds=section.timeout or settings.timeout, memory=settings.memory, processes=settings.processes)
    view = Job(
        root=jail.root(jail.resolve(PACKAGES), context.log.line),
        argv=(),
        cwd=places.source_dir(port),
        env=dict(places.BASE_ENV),
        mounts=(Mount(tree, places.work_dir(port)),),
        limits=limits,
    )
    modules = nullcontext(jail.cache.mutable("spirv", port.slug)) if settings.cache else jail.cache.scratch()
    with modules as kept, share(context.jobs) as jobs:
        try:
            ended = compile_shaders(
                jail,
                tasks,
                view=view,
                modules=folder,
                cache=kept,
                excluded=(),
                jobs=jobs,
                log=lambda _: None,
                progress=lambda done, total: context.progress("debug information", done / total),
            )
        except ShadersFailed:  # the others are there
            return
    if stopped := overrun(ended, limits):
        kind = HostError if stopped.blames_host else PortError
        raise kind(f"compiling with debug information was stopped: {stopped.reason}", stopped.remedy)
    if not ended.ok:
        raise PortError(f"compiling with debug information ended with exit status {ended.code}")
