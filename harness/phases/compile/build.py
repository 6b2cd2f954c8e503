"""build."""

from dataclasses import replace

from harness.phases.compile.spirv import collect_modules
from harness.phases.context import Context
from harness.phases.result import PhaseResult
from harness.phases.scripts import Scripts
from harness.pool import share


def build(context: Context) -> PhaseResult:
    run_build_step(context)
    if not context.gated:
        return collect_modules(context)
    with share(context.jobs) as jobs:
        return collect_modules(replace(context, jobs=jobs, gated=False))


def run_build_step(context: Context) -> None:
    context.announce("Building")
    Scripts(context, context.recipe.build).whole_step(context.recipe.build)
