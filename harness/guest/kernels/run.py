"""One case, from its description to a verdict."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..protocol.kernels import Case
from ..vk.cases import Failure
from ..vk.device import Command, Device, Devices
from ..vk.errors import Unsupported
from ..vk.pipeline import Pipeline
from .arrays import Content, make_contents
from .compare import errors, faults
from .fence import asks_lengths, fenced
from .guards import Guarded
from .scope import CaseError, Scope, describe
from .steps import Launch, first_bindings, load_step, prepare
from .trivial import trivial_checks

TIMED_RUNS = 3
_READS_OUTSIDE = "it reads outside a buffer, or has a race: the result is wrong once such reads reach a guard zone"


@dataclass(frozen=True)
class Outcome:
    largest_error: float
    seconds: float | None


def run_case(devices: Devices, name: str, case: Case, *, timed: bool) -> Outcome:
    if reason := case.drivers.get(os.environ.get("HARNESS_DRIVER", "")):
        raise Unsupported(reason)
    try:
        scope = Scope(case)
        steps = [load_step(spec, scope, case.buffers) for spec in case.steps]
        device = devices.suited_to(*(step.interface for step in steps))
        contents = make_contents(case, scope, first_bindings(steps, case.buffers))
        launches = [prepare(step, scope, contents) for step in steps]
    except CaseError as error:
        raise Failure(f"{case.where}: {error}") from None
    except MemoryError:
        raise Failure(f"{case.where}: the buffers do not fit in memory") from None
    except (ValueError, OverflowError) as error:  # NumPy's word on a shape or a range
        raise Failure(f"{case.where}: {describe(error)}") from None

    with ExitStack() as owner:
        run = _Run(device, owner, contents)
        commands = [run.command(launch, fence=False) for launch in launches]
        actual, problems = run.judge(commands, [run.command(launch, fence=True) for launch in launches])
        if problems:
            context = [f"case {case.where}", *(f"dispatched {launch}" for launch in launches)]
            raise Failure("\n".join([*problems, *context, *_keep(name, contents, actual)]))
        if trivial := list(trivial_checks(steps, contents)):
            raise Failure("\n".join([f"{case.where}: the case passes, but that proves too little", *trivial]))
        seconds = min(device.run(*commands) for _ in range(TIMED_RUNS)) if timed else None
    checked = [(actual[each], content.expected) for each, content in contents.items() if content.expected is not None]
    return Outcome(max(float(errors(*pair).max()) for pair in checked), seconds)


@contextmanager
def unwitnessed() -> Iterator[None]:
    """For dispatches that are no proof of the test. The witness looks for its channel anew for each record."""
    channel = os.environ.pop("HARNESS_CHANNEL", None)
    try:
        yield
    finally:
        if channel:
            os.environ["HARNESS_CHANNEL"] = channel


class _Run:
    def __init__(self, device: Device, owner: ExitStack, contents: Mapping[str, Content]) -> None:
        self._device, self._owner = device, owner
        self._buffers = {name: Guarded(device, owner, contents[name], number) for number, name in enumerate(contents)}

    def command(self, launch: Launch, *, fence: bool) -> Command:
        step = launch.step
        code, exact = step.code, asks_lengths(step.module)
        fences = {
            block.variable: found
            for slot, name in step.buffers.items()
            for block in step.blocks(slot)
            if (found := self._buffers[name].fence(block))
        }
        if fence and (changed := fenced(step.module, fences)):
            code, exact = changed.to_bytes(), False
        ranges = {
            slot: self._buffers[name].range(step.blocks(slot)[0], exact=exact) for slot, name in step.buffers.items()
        }
        return Pipeline(self._device, self._owner, code, launch.constants).dispatch(ranges, launch.push, launch.groups)

    def judge(self, true: list[Command], with_fences: list[Command]) -> tuple[dict[str, NDArray[Any]], list[str]]:
        """What the buffers hold, and what is wrong. A module that writes out of bounds is not let loose."""
        with unwitnessed():
            guarded, trespasses = self._execute(with_fences)
        if trespasses:
            return guarded, trespasses + self._faults(guarded)
        actual, trespasses = self._execute(true)
        if problems := trespasses + self._faults(actual):
            return actual, problems
        if problems := self._faults(guarded):
            return guarded, [_READS_OUTSIDE, *problems]
        return actual, []

    def _faults(self, actual: Mapping[str, NDArray[Any]]) -> list[str]:
        return [line for name, buffer in self._buffers.items() for line in faults(buffer.content, actual[name])]

    def _execute(self, commands: list[Command]) -> tuple[dict[str, NDArray[Any]], list[str]]:
        for buffer in self._buffers.values():
            buffer.fill()
        self._device.run(*commands)
        found = {name: buffer.read() for name, buffer in self._buffers.items()}
        return {name: data for name, (data, _) in found.items()}, [
            line for _, lines in found.values() for line in lines
        ]


def _keep(name: str, contents: Mapping[str, Content], actual: Mapping[str, NDArray[Any]]) -> list[str]:
    """Save the arrays, and say how to get back to this case."""
    lines = []
    if folder := os.environ.get("HARNESS_ARTIFACTS"):
        arrays: dict[str, Any] = {}
        for each, content in contents.items():
            stages = {"before": content.initial, "actual": actual[each], "expected": content.expected}
            arrays |= {f"{each}.{stage}": array for stage, array in stages.items() if array is not None}
        stem = re.sub(r"[^\w.-]+", "_", name)[:80] + "-" + hashlib.sha256(name.encode()).hexdigest()[:6]
        np.savez(Path(folder, f"{stem}.npz"), **arrays)
        lines.append(f"arrays saved as {stem}.npz")
    if rerun := os.environ.get("HARNESS_RERUN"):
        lines.append(f"rerun: {rerun} {shlex.quote(name)}")
    return lines
