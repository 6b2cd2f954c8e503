"""One case, from its description to a verdict."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..limits.excess import tell_excesses
from ..protocol.checks import CHECKS, VARIATION
from ..protocol.kernels import Case
from ..protocol.tests import CHANNEL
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
        run = _Run(device, owner, contents, launches)
        actual, problems = run.judge()
        if problems:
            context = [f"case {case.where}", *(f"dispatched {launch}" for launch in launches)]
            raise Failure("\n".join([*problems, *context, *_keep(name, contents, actual)]))
        if trivial := list(trivial_checks(steps, contents)):
            raise Failure("\n".join([f"{case.where}: the case passes, but that proves too little", *trivial]))
        seconds = run.seconds() if timed else None
    checked = [(actual[each], content.expected) for each, content in contents.items() if content.expected is not None]
    return Outcome(max(float(errors(*pair).max()) for pair in checked), seconds)


@contextmanager
def unwitnessed() -> Iterator[None]:
    """For dispatches that are no proof of the test. The witness looks for its channel anew for each record."""
    channel = os.environ.pop(CHANNEL, None)
    try:
        yield
    finally:
        if channel:
            os.environ[CHANNEL] = channel


class _Run:
    """The checks leave alone a pipeline that is made unwitnessed."""

    def __init__(
        self, device: Device, owner: ExitStack, contents: Mapping[str, Content], launches: list[Launch]
    ) -> None:
        self._device, self._owner, self._launches = device, owner, launches
        self._buffers = {name: Guarded(device, owner, contents[name], number) for number, name in enumerate(contents)}
        self._checks = set(filter(None, os.environ.get(CHECKS, "").split(","))) if CHANNEL in os.environ else set()
        for launch in launches:
            tell_excesses(launch.step.code, launch.constants)
        self._instrumented = bool(self._checks) or (CHANNEL in os.environ and VARIATION in os.environ)
        self._witnessed = [self._command(launch, exact="bounds" in self._checks) for launch in launches]

    def _command(self, launch: Launch, *, fence: bool = False, exact: bool = False) -> Command:
        step = launch.step
        code, exact = step.code, exact or asks_lengths(step.module)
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

    def _plain(self) -> list[Command]:
        """The true modules as they run with no check."""
        return [self._command(launch) for launch in self._launches] if self._instrumented else self._witnessed

    def judge(self) -> tuple[dict[str, NDArray[Any]], list[str]]:
        """What the buffers hold, and what is wrong. The checks add findings, and leave these words as they are."""
        # The fenced copy has passed in the first run. Now it would meet the new size with nothing to hold it in.
        if os.environ.get(VARIATION, "").startswith("subgroups:"):
            actual, trespasses = self._execute(self._witnessed)
            return actual, trespasses + self._faults(actual)
        with unwitnessed():
            guarded, trespasses = self._execute([self._command(launch, fence=True) for launch in self._launches])
        guarded_faults = self._faults(guarded)
        if trespasses:  # a module that writes out of bounds is let loose only where `bounds` holds it in
            if "bounds" in self._checks and self._device.adapter.kind == "cpu":
                self._execute(self._witnessed, unwritten="uninitialized" in self._checks)
            return guarded, trespasses + guarded_faults
        actual, trespasses = self._execute(self._witnessed, unwritten="uninitialized" in self._checks)
        if self._instrumented and guarded_faults:
            with unwitnessed():
                plain = self._execute(self._plain())
            if VARIATION in os.environ and self._faults(plain[0]):
                guarded_faults = []  # they are not the fences' doing, and the variation may have mended them
            else:
                actual, trespasses = plain
        if problems := trespasses + self._faults(actual):
            return actual, problems
        if guarded_faults:
            return guarded, [_READS_OUTSIDE, *guarded_faults]
        return actual, []

    def seconds(self) -> float:
        with unwitnessed() if self._instrumented else nullcontext():
            commands = self._plain()
            return min(self._device.run(*commands) for _ in range(TIMED_RUNS))

    def _faults(self, actual: Mapping[str, NDArray[Any]]) -> list[str]:
        return [line for name, buffer in self._buffers.items() for line in faults(buffer.content, actual[name])]

    def _execute(
        self, commands: list[Command], *, unwritten: bool = False
    ) -> tuple[dict[str, NDArray[Any]], list[str]]:
        for buffer in self._buffers.values():
            buffer.fill(unwritten=unwritten)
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
