"""patch."""

from harness.engines.protocol import Mount
from harness.phases.context import WORK, Context
from harness.phases.result import NOTHING, PhaseResult
from harness.phases.scripts import Scripts
from harness.phases.source.patching import PatchesRejected, apply_patches
from harness.recipe import places
from harness.recipe.patches import patch_files
from harness.suites.affected.listings import note_source


def patch(context: Context) -> PhaseResult:
    step, scripts = context.recipe.patch, Scripts(context, context.recipe.patch)
    context.announce("Patching")
    scripts.script(step.pre)
    if step.script is not None:
        scripts.script(step.script, step.args, [Mount(context.files.patch_folder, places.PATCHES)])
    elif rejections := apply_patches(patch_files(context.files), context.scratch, scripts.command):
        raise PatchesRejected(context.port.origin, rejections)
    scripts.script(step.post)
    if context.settings.cache and context.recipe.tests:
        note_source(context.jail.cache, context.port, context.resolution.inputs.key("patch"), context.state / WORK)
    return NOTHING
