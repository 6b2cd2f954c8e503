"""The table of runners."""

import re
from collections.abc import Callable

from msgspec import Struct

from harness.recipe.build_systems import BUILD_SYSTEMS
from harness.recipe.port import Port
from harness.recipe.schema import Recipe, Suite
from harness.suites.runners.kernel_cases import load_cases
from harness.suites.runners.vulkan_tools import KERNELS, SHADERS, Program

DEFAULT_TIMEOUT = 300.0


class Runner(Struct, frozen=True, kw_only=True):
    guest: str = "command"  # its name in guest/runner
    keys: tuple[str, ...] = ()  # the keys of a suite that it reads, besides those that all runners do
    batch: int | None = None  # how many tests one process gets unless the suite says; None for all
    alone: bool = False  # each test has a process of its own, whatever the suite says
    packages: tuple[str, ...] = ()
    workdir: str = "$WRKSRC"
    lists: bool = False  # it can list cases with no `list` script
    build_packages: bool = False  # its tests run from the build tree, with the tools and ports that built it
    build_tree: bool = True
    program: Program | None = None  # the harness's own, which the command runner starts
    check: Callable[[Port, Suite], object] | None = None  # raises before the build what is wrong with its files
    compiles: bool = False  # it proves compilation alone, so it needs no dispatch


def _of_program(framework: str, *, alone: bool) -> Runner:
    """For a test framework that is linked into the program which `script` names."""
    keys = ("script", "args")
    return Runner(
        guest=framework, keys=keys, batch=1, alone=alone, workdir="$BUILDDIR", lists=True, build_packages=True
    )


RUNNERS = {
    "command": Runner(keys=("script", "list", "parse", "junit", "failure_codes"), batch=1),
    "ctest": Runner(
        guest="ctest",
        keys=("args",),
        batch=8,
        packages=("cmake",),
        workdir="$BUILDDIR",
        lists=True,
        build_packages=True,
    ),
    "meson": Runner(
        guest="meson",
        keys=("args",),
        batch=1,
        alone=True,
        packages=("meson",),
        workdir="$BUILDDIR",
        lists=True,
        build_packages=True,
    ),
    "gtest": _of_program("gtest", alone=False),
    "catch2": _of_program("catch2", alone=True),
    "doctest": _of_program("doctest", alone=True),
    # One process, as under plain pytest: its tests share fixtures and modules.
    "pytest": Runner(guest="pytest", keys=("args", "imports"), packages=("python3-pytest",), lists=True),
    "shaders": Runner(program=SHADERS, batch=100, lists=True, build_tree=False, workdir="/tmp", compiles=True),
    "kernels": Runner(
        program=KERNELS, keys=("cases",), check=load_cases, batch=25, lists=True, build_tree=False, workdir="/tmp"
    ),
}


def tools_for(recipe: Recipe, suite: Suite) -> tuple[str, ...]:
    """The packages of the suite's runner, and of those tools of the build system that its scripts name."""
    words = set(re.findall(r"[\w.+-]+", " ".join(filter(None, (suite.setup, suite.list, suite.script)))))
    tools = BUILD_SYSTEMS[recipe.uses].tools if recipe.uses else {}
    return (*RUNNERS[suite.runner].packages, *(package for tool, package in tools.items() if tool in words))


def batch_size(suite: Suite) -> int | None:
    if suite.needs_vulkan and suite.proof == "test" and (suite.junit or (suite.parse and not suite.parse.start)):
        return 1  # nothing marks where a case starts, so only a process of its own shows what it dispatched
    return suite.batch or RUNNERS[suite.runner].batch


def is_listed(suite: Suite) -> bool:
    """Whether the suite's cases are known before it runs."""
    return RUNNERS[suite.runner].lists or suite.list is not None


def is_single(suite: Suite) -> bool:
    """Whether the suite is one script, and so one test that bears the suite's name."""
    return not is_listed(suite) and not suite.parse and not suite.junit


def is_plain(suite: Suite) -> bool:
    """Whether `sh` can run the suite, with no Python in its root."""
    return is_single(suite) and not suite.needs_vulkan and not suite.display and not suite.pictures
