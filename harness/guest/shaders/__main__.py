"""`python3 -m guest.shaders NAME...` has the driver compile those modules of $SPIRVDIR."""

import itertools
import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from ..vk.capabilities import CAPABILITIES
from ..vk.cases import run_cases
from ..vk.device import Device, open_device
from ..vk.errors import BadModule
from ..vk.pipeline import Pipeline
from ..vk.spirv import Op, instructions, to_words

# lavapipe still goes all the way to machine code, in a third of the time. Other drivers ignore both.
QUICK = {"GALLIVM_PERF": "nopt", "LP_NATIVE_VECTOR_WIDTH": "128"}


class Compiler:
    def __init__(self, device: Device, modules: dict[str, bytes]) -> None:
        self._device, self._modules = device, modules
        self._compiled: dict[bytes, str] = {}

    def __call__(self, name: str) -> str:
        code = self._modules[name]
        if code in self._compiled:
            return f"the same bytes as {self._compiled[code]}"
        unbound = self._device.adapter.has("descriptorBindingPartiallyBound")
        with ExitStack() as owner:
            pipeline = Pipeline(self._device, owner, code, unbound=unbound)
            if unbound:
                # lavapipe makes machine code at the first dispatch. One of no groups forces that and runs nothing.
                self._device.run(pipeline.dispatch({}, b"", (0, 0, 0)))
        self._compiled[code] = name
        return ""


def depends_on_subgroups(code: bytes) -> bool:
    """A narrower vector changes lavapipe's subgroups, and takes its cooperative matrices away."""
    with suppress(BadModule):
        declared = itertools.takewhile(lambda each: each[0] == Op.Capability, instructions(to_words(code)))
        names = [CAPABILITIES.get(number, ("",))[0] for _, operands in declared for number in operands]
        return any(word in name for name in names for word in ("GroupNonUniform", "Subgroup", "CooperativeMatrix"))
    return False


def main(names: list[str]) -> None:
    modules = {name: Path(os.environ["SPIRVDIR"], f"{name}.spv").read_bytes() for name in names}
    full = os.environ.get("HARNESS_FULL") == "1"
    quick = [] if full else [name for name in names if not depends_on_subgroups(modules[name])]
    configured = dict(os.environ)
    if quick:
        os.environ.update(QUICK)
    run_cases(quick or names, Compiler(open_device(), modules))
    if quick and (rest := [name for name in names if name not in quick]):
        # The driver reads its settings once in a process.
        os.execve(sys.executable, [*sys.orig_argv[: -len(names)], *rest], configured)


if __name__ == "__main__":
    main(sys.argv[1:])
