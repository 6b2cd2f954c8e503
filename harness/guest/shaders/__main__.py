"""`python3 -m guest.shaders NAME...` has the driver compile those modules of $SPIRVDIR."""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from ..module.binary import requirements
from ..module.entries import entry_points
from ..module.errors import BadModule
from ..module.tables.grammar import Capability
from ..vk.cases import run_cases
from ..vk.compiling import LAVAPIPE, compile_entry
from ..vk.device import Devices, open_devices
from ..vk.errors import Unsupported

# lavapipe still goes all the way to machine code, in a third of the time. Other drivers ignore both.
QUICK = {"GALLIVM_PERF": "nopt", "LP_NATIVE_VECTOR_WIDTH": "128"}
_SUBGROUP_WORDS = ("GroupNonUniform", "Subgroup", "CooperativeMatrix")
_OF_SUBGROUPS = {each for each in Capability if any(word in each.name for word in _SUBGROUP_WORDS)}


class Compiler:
    def __init__(self, devices: Devices, modules: dict[str, bytes]) -> None:
        self._devices, self._modules = devices, modules
        self._compiled: dict[bytes, str] = {}

    def __call__(self, name: str) -> str:
        code = self._modules[name]
        if code in self._compiled:
            return f"the same bytes as {self._compiled[code]}"
        entries = entry_points(code)
        if not entries:
            raise BadModule("it has no entry point")
        notes, skipped = [], False
        for entry in entries:
            try:
                with ExitStack() as owner:
                    note = compile_entry(self._devices, owner, code, entry).note
            except Unsupported as error:  # the other entry points may yet fail
                note, skipped = str(error), True
            notes.append(note)
        if len({*notes}) > 1:
            notes = [
                f"{each.name} ({each.stage}): {note or 'compiled'}" for each, note in zip(entries, notes, strict=True)
            ]
        message = "\n".join(dict.fromkeys(notes))
        if skipped:
            raise Unsupported(message)
        self._compiled[code] = name
        return message


def depends_on_subgroups(code: bytes) -> bool:
    """A narrower vector changes lavapipe's subgroups, and takes its cooperative matrices away."""
    with suppress(BadModule):
        return not _OF_SUBGROUPS.isdisjoint(requirements(code).capabilities)
    return False


def main(names: list[str]) -> None:
    modules = {name: Path(os.environ["SPIRVDIR"], f"{name}.spv").read_bytes() for name in names}
    full = os.environ.get("HARNESS_FULL") == "1"
    quick = [] if full else [name for name in names if not depends_on_subgroups(modules[name])]
    configured = dict(os.environ)
    if quick:
        os.environ.update(QUICK)
    devices = open_devices()
    here = quick if quick and devices.adapter.driver == LAVAPIPE else names
    run_cases(here, Compiler(devices, modules))
    if rest := [name for name in names if name not in here]:
        # The driver reads its settings once in a process.
        os.execve(sys.executable, [*sys.orig_argv[: -len(names)], *rest], configured)


if __name__ == "__main__":
    main(sys.argv[1:])
