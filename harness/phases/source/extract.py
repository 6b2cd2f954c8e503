"""extract."""

from harness.phases.context import Build
from harness.sources.assemble import assemble


def extract(build: Build) -> None:
    """A `script` gets the distfiles as they are, in the source folder, and unpacks them itself."""
    step = build.recipe.extract
    build.announce("Extracting")
    build.script(step.pre, step)
    assemble(build.frozen, build.distfiles, build.cache, build.folder("src"), unpack=step.script is None)
    build.script(step.script, step, step.args)
    build.script(step.post, step)
