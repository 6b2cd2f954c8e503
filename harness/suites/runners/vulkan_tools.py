"""The runners that are the harness's own Vulkan programs, each set up as a suite of the command runner."""

import importlib.util
import shlex
from collections.abc import Callable
from pathlib import Path

import msgspec

from harness.engines.protocol import Mount, Root
from harness.errors import HostError, InputError
from harness.jail.guest import guest_argv
from harness.jail.jail import Jail
from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.store.files import set_plain_modes, write_json
from harness.store.records import Manifest
from harness.suites.runners.byte_code import with_byte_code
from harness.suites.runners.kernel_cases import load_cases

PACKAGES = ("python3", "python3-cffi-backend", "libvulkan1")
NUMPY = "python3-numpy"
# Left alone, NumPy's BLAS starts a thread for each core in every test process.
VULKAN_ENV = {"OPENBLAS_NUM_THREADS": "1"}

_BINDING = "/opt/harness/vulkan"
_CASES = "/opt/harness/cases"


def vulkan_mounts(jail: Jail, root: Root) -> tuple[Mount, ...]:
    """The `vulkan` package with byte code for the root's Python, without which each import costs half a second."""
    spec = importlib.util.find_spec("vulkan")
    if spec is None or spec.origin is None:
        raise HostError("the Python package `vulkan` is not installed", "install ports-harness with its dependencies")
    sources = {source.name: source for source in sorted(Path(spec.origin).parent.glob("*.py"))}
    return (with_byte_code(jail, root, sources, _BINDING),)


class Program(msgspec.Struct, frozen=True):
    """A program of `guest/` that takes the names of its tests as arguments."""

    module: str
    plan: Callable[[Suite, Port, Manifest, Path], list[str]]  # the tests' names; it may leave files in the folder
    arguments: tuple[str, ...] = ()
    depends: tuple[str, ...] = ()

    def as_command(self, suite: Suite) -> Suite:
        """The suite with the scripts that list and run its tests. They need `vulkan_mounts` and `case_mounts`."""
        if not suite.needs_vulkan:
            message = f'the suite "{suite.name}": the runner {suite.runner} needs a driver'
            raise InputError(message, "remove `vulkan: none`")
        return msgspec.structs.replace(
            suite,
            list=f"cat {_CASES}/names",
            script=f'exec {shlex.join(guest_argv(self.module, *self.arguments))} "$@"',
            depends=(*suite.depends, *self.depends),
        )

    def case_mounts(self, suite: Suite, port: Port, manifest: Manifest, folder: Path) -> tuple[Mount, ...]:
        """Write the suite's tests into a new folder. A fault in a file of cases is an InputError."""
        folder.mkdir(parents=True, exist_ok=True)
        names = self.plan(suite, port, manifest, folder)
        (folder / "names").write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
        set_plain_modes(folder)
        return (Mount(folder, _CASES),)


def _shaders(suite: Suite, port: Port, manifest: Manifest, folder: Path) -> list[str]:
    return [module.name for module in manifest.modules]


def _kernels(suite: Suite, port: Port, manifest: Manifest, folder: Path) -> list[str]:
    cases = load_cases(port, suite)
    write_json(folder / "cases.json", cases)
    return list(cases)


SHADERS = Program("shaders", _shaders)
KERNELS = Program("kernels", _kernels, (f"{_CASES}/cases.json",), (NUMPY,))
