"""patch."""

from msgspec.structs import replace

from harness.engines.protocol import Mount
from harness.phases.context import Build
from harness.phases.source.patching import PatchesRejected, apply_patches
from harness.recipe import places
from harness.recipe.patches import patch_files


def patch(build: Build) -> None:
    step = build.recipe.patch

    def run(argv: tuple[str, ...], mounts: tuple[Mount, ...]) -> None:
        job = build.job(step)
        build.check(build.run(replace(job, argv=argv, mounts=(*job.mounts, *mounts))), step)

    build.announce("Patching")
    build.script(step.pre, step)
    if step.script is not None:
        run(("sh", "-ec", step.script, "patch", *step.args), (Mount(build.frozen.patch_folder, places.PATCHES),))
    elif rejections := apply_patches(patch_files(build.frozen), build.scratch, run):
        raise PatchesRejected(build.port.origin, rejections)
    build.script(step.post, step)
