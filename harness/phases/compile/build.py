"""build."""

from harness.phases.compile.spirv import collect_modules
from harness.phases.context import Context
from harness.phases.result import PhaseResult
from harness.phases.scripts import Scripts


def build(context: Context) -> PhaseResult:
    run_build_step(context)
    return collect_modules(context)


def run_build_step(context: Context) -> None:
    context.announce("Building")
    Scripts(context, context.recipe.build).whole_step(context.recipe.build)
