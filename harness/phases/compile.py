"""build."""

from harness.phases.context import Build
from harness.phases.spirv import collect_modules


def compile_port(build: Build) -> None:
    build.announce("Building")
    build.scripts(build.recipe.build)
    collect_modules(build)
