"""build."""

from harness.phases.compile.spirv import collect_modules
from harness.phases.context import Build


def compile_port(build: Build) -> None:
    build.announce("Building")
    build.scripts(build.recipe.build)
    collect_modules(build)
