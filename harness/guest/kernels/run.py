"""One case, from its description to a verdict."""

import hashlib
import os
import re
import shlex
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..vk.capabilities import check_capabilities
from ..vk.cases import Failure
from ..vk.device import Command, Device
from ..vk.errors import Unsupported
from ..vk.pipeline import Pipeline
from .arrays import Content, make_contents
from .case import Case
from .compare import errors, faults
from .guards import Guarded, asks_lengths, pin_lengths
from .layout import open_array
from .scope import CaseError, Scope
from .steps import Launch, first_bindings, load_step, prepare

TIMED_RUNS = 3


@dataclass(frozen=True)
class Outcome:
    largest_error: float
    seconds: float | None


def run_case(device: Device, name: str, case: Case, *, timed: bool) -> Outcome:
    if reason := case.drivers.get(os.environ.get("HARNESS_DRIVER", "")):
        raise Unsupported(reason)
    try:
        scope = Scope(case)
        steps = [load_step(spec, scope, case.buffers) for spec in case.steps]
        for step in steps:
            check_capabilities(device.adapter, step.interface)
        contents = make_contents(case, scope, first_bindings(steps, case.buffers))
        launches = [prepare(step, scope, contents) for step in steps]
    except CaseError as error:
        raise Failure(f"{case.where}: {error}") from None
    except MemoryError:
        raise Failure(f"{case.where}: the buffers do not fit in memory") from None

    with ExitStack() as owner:
        run = _Run(device, owner, contents)
        commands = [run.command(launch, pinned=False) for launch in launches]
        actual, problems = run.execute(commands)
        if any(asks_lengths(step.code) for step in steps):
            # The results above are the true module's. This run shows the writes that the driver dropped there.
            problems = run.execute([run.command(launch, pinned=True) for launch in launches])[1] or problems
        problems += [line for each, content in contents.items() for line in faults(content, actual[each])]
        if problems:
            context = [f"case {case.where}", *(f"dispatched {launch}" for launch in launches)]
            raise Failure("\n".join([*problems, *context, *_keep(name, contents, actual)]))
        seconds = min(device.run(*commands) for _ in range(TIMED_RUNS)) if timed else None
    checked = [(actual[each], content.expected) for each, content in contents.items() if content.expected is not None]
    return Outcome(max(float(errors(*pair).max()) for pair in checked), seconds)


class _Run:
    def __init__(self, device: Device, owner: ExitStack, contents: Mapping[str, Content]) -> None:
        self._device, self._owner = device, owner
        self._buffers = {name: Guarded(device, owner, contents[name], number) for number, name in enumerate(contents)}

    def command(self, launch: Launch, *, pinned: bool) -> Command:
        step = launch.step
        code, exact = step.code, asks_lengths(step.code)
        if exact and pinned:
            lengths = {
                block.variable: (self._buffers[name].content.initial.nbytes - rest[0]) // rest[1]
                for slot, name in step.buffers.items()
                for block in step.blocks(slot)
                if (rest := open_array(block.block))
            }
            if changed := pin_lengths(code, lengths):
                code, exact = changed, False
        ranges = {
            slot: self._buffers[name].range(step.blocks(slot)[0], exact=exact) for slot, name in step.buffers.items()
        }
        return Pipeline(self._device, self._owner, code, launch.constants).dispatch(ranges, launch.push, launch.groups)

    def execute(self, commands: list[Command]) -> tuple[dict[str, NDArray[Any]], list[str]]:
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
