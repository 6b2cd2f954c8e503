"""Compiles each module as the runner `shaders` does, and looks for its mark in the machine code of this process.

The variable named after the driver lists the modules found once the pipeline is made, and then after the idle work.
"""

import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path

from guest.module.entries import entry_points
from guest.vk.compiling import compile_entry
from guest.vk.device import Device, open_devices
from guest.vk.errors import Unsupported

MARK = re.compile(rb"\xa7.\xed\x5e", re.DOTALL)
# SwiftShader keeps its constants on the heap, so there the mark is one more `lock xadd`, for the atomicAdd.
ATOMIC_ADD = re.compile(rb"\xf0[\x40-\x4f]?\x0f\xc1")


def machine_code():
    """It is in memory that belongs to no file and cannot be written."""
    found = re.findall(r"(?m)^(\w+)-(\w+) r-.. \w+ \S+ \d+ *(?:|/memfd:.*)$", Path("/proc/self/maps").read_text())
    code = b""
    with open("/proc/self/mem", "rb", buffering=0) as memory:
        for start, end in found:
            with suppress(OSError):  # a thread of the driver has just freed it
                code += os.pread(memory.fileno(), int(end, 16) - int(start, 16), int(start, 16))
    return code


def is_compiled(devices, code):
    before = len(ATOMIC_ADD.findall(machine_code()))
    with ExitStack() as owner:
        compile_entry(devices, owner, code, entry_points(code)[0])
        if "SwiftShader" in devices.adapter.name:
            return len(ATOMIC_ADD.findall(machine_code())) > before
        return MARK.search(code)[0] in machine_code()


def compiled(devices):
    for path in sorted(Path(os.environ["SPIRVDIR"]).glob("*.spv")):
        try:
            if MARK.search(code := path.read_bytes()) and is_compiled(devices, code):
                yield path.stem
        except Unsupported:
            pass


devices = open_devices()
run, Device.run = Device.run, lambda *_: 0
made = " ".join(compiled(devices))
Device.run = run
used = " ".join(compiled(devices))
driver = os.environ["HARNESS_DRIVER"].upper().replace("-", "_")
assert f"{made} | {used}" == os.environ[driver], f"{made} | {used}"
