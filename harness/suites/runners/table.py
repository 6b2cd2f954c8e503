"""The table of runners."""

from msgspec import Struct

from harness.recipe.schema import Suite

DEFAULT_TIMEOUT = 300.0


class Runner(Struct, frozen=True, kw_only=True):
    guest: str = "command"  # its name in guest/runner
    packages: tuple[str, ...] = ()
    workdir: str = "$WRKSRC"
    lists: bool = False  # it can list cases with no `list` script
    build_packages: bool = False  # its tests run from the build tree, with the tools that built it
    build_tree: bool = True
    own_program: bool = False  # one of vulkan_tools.py
    compiles: bool = False  # it proves compilation alone, so it needs no dispatch


RUNNERS = {
    "command": Runner(),
    "ctest": Runner(guest="ctest", packages=("cmake",), workdir="$BUILDDIR", lists=True, build_packages=True),
    "pytest": Runner(guest="pytest", packages=("python3-pytest",), lists=True),
    "shaders": Runner(lists=True, own_program=True, build_tree=False, workdir="/tmp", compiles=True),
    "kernels": Runner(lists=True, own_program=True, build_tree=False, workdir="/tmp"),
}


def is_listed(suite: Suite) -> bool:
    """Whether the suite's cases are known before it runs."""
    return RUNNERS[suite.runner].lists or suite.list is not None


def is_single(suite: Suite) -> bool:
    """Whether the suite is one script, and so one test that bears the suite's name."""
    return not is_listed(suite) and not suite.parse and not suite.junit


def is_plain(suite: Suite) -> bool:
    """Whether `sh` can run the suite, with no Python in its root."""
    return is_single(suite) and not suite.needs_vulkan
