"""extract."""

from harness.phases.context import Context
from harness.phases.result import NOTHING, PhaseResult
from harness.phases.scripts import Scripts
from harness.sources.assemble import assemble


def extract(context: Context) -> PhaseResult:
    """A `script` gets the distfiles as they are, in the source folder, and unpacks them itself."""
    step = context.recipe.extract
    scripts = Scripts(context, step)
    context.announce("Extracting")
    scripts.script(step.pre)
    assemble(
        context.port, context.earlier.distfiles, context.jail.cache, context.folder("src"), unpack=step.script is None
    )
    scripts.script(step.script, step.args)
    scripts.script(step.post)
    return NOTHING
