"""`python3 -m guest.shaders NAME...` has the driver compile those modules of $SPIRVDIR."""

import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..vk.cases import run_cases
from ..vk.device import Device, open_device
from ..vk.pipeline import Pipeline


def compile_module(device: Device, folder: Path, name: str) -> str:
    unbound = device.adapter.has("descriptorBindingPartiallyBound")
    with ExitStack() as owner:
        pipeline = Pipeline(device, owner, (folder / f"{name}.spv").read_bytes(), unbound=unbound)
        if unbound:
            # lavapipe makes machine code at the first dispatch. One of no groups forces that and runs nothing.
            device.run(pipeline.dispatch({}, b"", (0, 0, 0)))
    return ""


if __name__ == "__main__":
    run_cases(sys.argv[1:], partial(compile_module, open_device(), Path(os.environ["SPIRVDIR"])))
