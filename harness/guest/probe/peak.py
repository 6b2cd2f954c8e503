"""Measures one scenario. A dispatch grows until it is long enough to time, the best run counts, and each is checked."""

import array
import os
import struct
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from ..module.reflect import reflect
from ..vk.cases import Failure
from ..vk.device import Buffer, Device, Devices
from ..vk.errors import Unsupported
from ..vk.layout import Range
from ..vk.matrices import MatrixShape
from ..vk.pipeline import Pipeline
from . import expected
from .scenarios import CHAINS, UNROLL, Scenario

LONG_ENOUGH = 0.15  # seconds
RUNS = 3
MOST_LOOPS = 1023  # far below lavapipe's 65,535 turns, which it counts over inner loops too
MOST_THREADS = 1 << 22
COPY_BYTES = 128 << 20


class NoModule(Exception):
    """The driver could run the scenario, but its module is not in the folder."""


def measure(devices: Devices, scenario: Scenario, modules: Path) -> float:
    """The rate, in the scenario's unit."""
    if lacking := [name for name in scenario.needs if not devices.adapter.features.has(name)]:
        raise Unsupported(f"the driver lacks {', '.join(lacking)}")
    with ExitStack() as owner:
        if scenario.kind == "copy":
            return _copy(devices.suited_to(), owner, scenario.name.removeprefix("copy-"))
        return _Kernel(devices, owner, scenario, modules / f"{scenario.name}.spv").best_rate()


def _copy(device: Device, owner: ExitStack, way: str) -> float:
    places: dict[str, Literal["host", "device"]] = {"h": "host", "d": "device"}
    source, target = (Buffer(device, owner, COPY_BYTES, places[end]) for end in way[::2])
    data = os.urandom(1 << 20) * (COPY_BYTES >> 20)
    source.write(data)
    target.write(bytes(COPY_BYTES))

    def once() -> float:
        if way != "h2h":
            return device.run(source.copy_to(target))
        start = time.perf_counter()
        target.write(data)
        return time.perf_counter() - start

    seconds = min(once() for _ in range(RUNS))
    if target.read() != data:
        raise Failure("the copy differs from its source")
    return COPY_BYTES / seconds / 1e9


def _largest_shape(devices: Devices, scenario: Scenario) -> MatrixShape:
    wanted = (scenario.dtype, scenario.dtype, scenario.sums, scenario.sums)
    shapes = [s for s in devices.adapter.matrices.plain_shapes if (s.a, s.b, s.c, s.result) == wanted]
    if not shapes:
        raise Unsupported(f"the driver multiplies no matrices of {scenario.dtype} into {scenario.sums}")
    return max(shapes, key=lambda shape: shape.m * shape.n * shape.k)


class _Kernel:
    def __init__(self, devices: Devices, owner: ExitStack, scenario: Scenario, module: Path) -> None:
        shape = _largest_shape(devices, scenario) if scenario.kind == "matrix" else None
        if not module.exists():
            raise NoModule("the shader compiler does not know this type")
        code = module.read_bytes()
        device = devices.suited_to(reflect(code))
        self._device, self._scenario = device, scenario
        self._threads, self._depth, constants = 128, 0, [128]
        self._operations = self._threads * UNROLL * CHAINS * (8 if scenario.kind == "dot" else 2)  # a group, a turn
        self._results = Buffer(device, owner, 8 * MOST_THREADS, "device")
        self._ranges = {(0, 0): Range(self._results, 0, self._results.size)}
        if shape:
            self._threads, self._depth = device.adapter.subgroup_size, shape.k
            constants = [self._threads, shape.m, shape.n, shape.k]
            self._operations = 4 * 2 * shape.m * shape.n * shape.k
            data = b"".join(value * 4096 for value in expected.one_and_minus_one(scenario.dtype))
            operand = Buffer(device, owner, len(data), "device")
            operand.write(data)
            self._ranges[0, 1] = Range(operand, 0, len(data))
        values = {number: struct.pack("<I", value) for number, value in enumerate(constants)}
        self._pipeline = Pipeline(device, owner, code, values)

    def _run(self, groups: int, loops: int) -> float:
        push = struct.pack("<3i", loops, *expected.operands(self._scenario))
        return self._device.run(self._pipeline.dispatch(self._ranges, push, (groups, 1, 1)))

    def best_rate(self) -> float:
        groups, loops, most = 16, 15, min(65535, MOST_THREADS // self._threads)
        self._run(1, 1)  # the first dispatch compiles
        while (seconds := self._run(groups, loops)) < LONG_ENOUGH and groups < most:
            factor = 2 if seconds > LONG_ENOUGH / 4 else 4
            groups, loops = (
                (groups, min(MOST_LOOPS, loops * factor + 1))
                if loops < MOST_LOOPS
                else (min(most, groups * factor), loops)
            )
        self._results.write(bytes(self._results.size))
        seconds = min(self._run(groups, loops) for _ in range(RUNS))
        self._check(groups * self._threads, loops)
        return groups * loops * self._operations / seconds / 1e9

    def _check(self, threads: int, loops: int) -> None:
        scenario, got = self._scenario, array.array("I", self._results.read()[: 8 * threads])
        pairs = (
            (expected.total(scenario, loops, lane, self._depth), expected.turns(scenario, loops)) for lane in range(4)
        )
        wanted = array.array("I", [word for pair in pairs for word in pair]) * (threads // 4)
        if got != wanted:
            at = next(index for index, (one, other) in enumerate(zip(got, wanted, strict=True)) if one != other)
            what = "looped another number of times" if at % 2 else f"computed {got[at]}, not {wanted[at]}"
            raise Failure(f"thread {at // 2} {what}")
