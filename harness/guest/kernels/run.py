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
from ..protocol.journal import JOURNAL
from ..protocol.kernels import Case
from ..protocol.tests import CHANNEL
from ..vk.cases import Failure
from ..vk.device import Command, Device, Devices
from ..vk.errors import Unsupported
from .addresses import Addresses
from .commands import Commands
from .compare import faults, never_written
from .content import Content
from .distance import bits, errors
from .launches import Launch, prepare
from .making import make_contents
from .pictures import golden_faults, show_goldens, show_mismatches
from .resources import Arrays, Resources
from .samplers import make_samplings
from .scope import CaseError, Scope, describe
from .steps import load_step
from .trivial import trivial_checks
from .uses import find_uses, unused

TIMED_RUNS = 3
_READS_OUTSIDE = "it reads outside a buffer, or has a race: the result is wrong once such reads reach a guard zone"


@dataclass(frozen=True)
class Outcome:
    largest_error: float | None  # None where all is checked against goldens
    seconds: float | None


def set_up(devices: Devices, owner: ExitStack, case: Case) -> tuple[Device, Resources, list[Launch]]:
    """Works out the case's values, and makes its buffers and images."""
    try:
        scope = Scope(case)
        steps = [load_step(spec, scope, case) for spec in case.steps]
        interfaces = [each.interface for step in steps for each in step.shaders.values()]
        device, uses = devices.suited_to(*interfaces), find_uses(steps, case)
        pointers = any(each.pointees for each in interfaces)
        addresses = Addresses([name for name, each in case.arrays.items() if pointers and not each.is_image])
        if pointers and "address" not in case.let:
            scope.setdefault("address", addresses)
        contents = make_contents(case, scope, uses, addresses)
        samplings = make_samplings(case, scope, contents)
        launches = prepare(steps, scope, contents, addresses)
        for each, found in uses.items():
            if each not in addresses.taken and all(use.role == "address" for use in found):
                raise unused(each, steps)
    except CaseError as error:
        raise Failure(f"{case.where}: {error}") from None
    except MemoryError:
        raise Failure(f"{case.where}: the buffers do not fit in memory") from None
    except (ValueError, OverflowError) as error:  # NumPy's word on a shape or a range
        raise Failure(f"{case.where}: {describe(error)}") from None
    return device, Resources(device, owner, contents, addresses, samplings), launches


def run_case(devices: Devices, name: str, case: Case, *, timed: bool) -> Outcome:
    if reason := case.drivers.get(os.environ.get("HARNESS_DRIVER", "")):
        raise Unsupported(reason)
    stem = re.sub(r"[^\w.-]+", "_", name)[:80] + "-" + hashlib.sha256(name.encode()).hexdigest()[:6]
    shown = CHANNEL in os.environ and "HARNESS_ARTIFACTS" in os.environ
    with ExitStack() as owner:
        device, resources, launches = set_up(devices, owner, case)
        contents = resources.contents
        run = _Run(device, resources, Commands(device, owner, case, resources), launches)
        actual, problems = run.judge()
        if problems := problems or run.judge_goldens(actual):
            if shown:
                show_mismatches(stem, contents, actual)
            context = [f"case {case.where}", *map(str, launches)]
            raise Failure("\n".join([*problems, *context, *_keep(name, stem, contents, actual)]))
        if trivial := list(trivial_checks(contents, actual)):
            raise Failure("\n".join([f"{case.where}: the case passes, but that proves too little", *trivial]))
        if shown:
            show_goldens(stem, contents, actual)
        seconds = run.seconds() if timed else None
    checked = [(actual[each], content.expected) for each, content in contents.items() if content.expected is not None]
    return Outcome(max((float(errors(*pair).max()) for pair in checked), default=None), seconds)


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

    def __init__(self, device: Device, resources: Resources, commands: Commands, launches: list[Launch]) -> None:
        self._device, self._resources, self._command, self._launches = device, resources, commands.make, launches
        self._checks = set(filter(None, os.environ.get(CHECKS, "").split(","))) if CHANNEL in os.environ else set()
        for launch in launches:
            for shader, constants in zip(launch.step.shaders.values(), launch.constants, strict=True):
                tell_excesses(shader.code, constants)
        self._instrumented = bool(self._checks) or (CHANNEL in os.environ and VARIATION in os.environ)
        self._witnessed = [self._command(launch, exact="bounds" in self._checks) for launch in launches]

    def _plain(self) -> list[Command]:
        """The true modules as they run with no check."""
        return [self._command(launch) for launch in self._launches] if self._instrumented else self._witnessed

    def judge(self) -> tuple[Arrays, list[str]]:
        """What the arrays hold, and what is wrong. The checks add findings, and leave these words as they are."""
        # The fenced copy has passed in the first run. Now it would meet the new size with nothing to hold it in.
        # A capture is of the true modules, so a crash or a hang must not come in that copy first.
        if os.environ.get(VARIATION, "").startswith("subgroups:") or JOURNAL in os.environ:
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

    def judge_goldens(self, actual: Arrays) -> list[str]:
        """With no reference, any value may be the right one. So unwritten is what keeps two different values."""
        contents = self._resources.contents
        first = {name: each.initial for name, each in contents.items() if each.spec.golden and each.spec.poisoned}
        second = {
            name: texels.rounded(texels.apply(texels.format.far_from, array))
            for name, array in first.items()
            if (texels := contents[name].texels)
        }
        with unwitnessed():
            commands = self._plain() if first else []
            runs = [(start, self._execute(commands, instead=start)[0]) for start in (first, second) if first]
        kept = {name: np.all([bits(start[name]) == bits(end[name]) for start, end in runs], axis=0) for name in first}
        unwritten = [line for name, mask in kept.items() for line in never_written(contents[name], mask)]
        return unwritten or [line for name, each in contents.items() for line in golden_faults(each, actual[name])]

    def seconds(self) -> float:
        with unwitnessed() if self._instrumented else nullcontext():
            commands = self._plain()
            return min(self._device.run(*commands) for _ in range(TIMED_RUNS))

    def _faults(self, actual: Mapping[str, NDArray[Any]]) -> list[str]:
        return [line for name, content in self._resources.contents.items() for line in faults(content, actual[name])]

    def _execute(
        self, commands: list[Command], *, unwritten: bool = False, instead: Arrays | None = None
    ) -> tuple[Arrays, list[str]]:
        self._resources.fill(unwritten=unwritten, instead=instead)
        self._device.run(*commands)
        return self._resources.read()


def _keep(name: str, stem: str, contents: Mapping[str, Content], actual: Mapping[str, NDArray[Any]]) -> list[str]:
    """Save the arrays, and say how to get back to this case."""
    lines = []
    if folder := os.environ.get("HARNESS_ARTIFACTS"):
        arrays: dict[str, Any] = {}
        for each, content in contents.items():
            stages = {"before": content.initial, "actual": actual[each], "expected": content.expected}
            arrays |= {f"{each}.{stage}": array for stage, array in stages.items() if array is not None}
        np.savez(Path(folder, f"{stem}.npz"), **arrays)
        lines.append(f"arrays saved as {stem}.npz")
    if rerun := os.environ.get("HARNESS_RERUN"):
        lines.append(f"rerun: {rerun} {shlex.quote(name)}")
    return lines
