"""The ways to make a case smaller. Each offers candidates to the judge, which keeps those that still show the fault."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from harness.guest.kernels.layout import open_array
from harness.guest.module.binary import Module
from harness.guest.module.errors import BadModule
from harness.guest.module.tables.grammar import Capability
from harness.runs.shrink import modules
from harness.runs.shrink.case import Case, Held, Program
from harness.runs.shrink.judge import Judge, OutOfTime
from harness.runs.shrink.tools import Tools

_TIDY = (
    *("--eliminate-dead-branches", "--merge-blocks", "--eliminate-dead-code-aggressive"),
    *("--remove-unused-interface-variables", "--eliminate-dead-variables", "--eliminate-dead-code-aggressive"),
)
_STRIP = ("--strip-debug", "--strip-nonsemantic")
_FREEZE = ("--freeze-spec-const", "--fold-spec-const-op-composite")
# From the boldest on: the fault may need a construct that the optimiser removes, or a constant that is not frozen.
_BOLDEST = (*_STRIP, *_FREEZE, "-O", *_TIDY)
_OPTIMISATIONS = (_BOLDEST, (*_STRIP, *_FREEZE, *_TIDY), (*_STRIP, *_TIDY), _STRIP)
_FOR_INPUTS, _FOR_REDUCE = 0.3, 0.9  # of the time that is left, so that the steps after them get their turn
_GRACE = 10  # seconds, for the last candidate of spirv-reduce
_MOST_PARTS = 64  # into which a buffer is divided, to see which may be zero


def _smallest(most: int, works: Callable[[int], bool]) -> None:
    """It tries 1, and then finds the least size to within an eighth, on a scale of powers."""
    fails = 1
    if most > 1 and not works(1):
        while most - fails > max(1, most // 8):
            middle = max(math.isqrt(fails * most), fails + 1)
            fails, most = (fails, middle) if works(middle) else (middle, most)


def _on_both(case: Case, change: Callable[[Program], Program]) -> Case:
    return replace(case, program=change(case.program), reference=case.reference and change(case.reference))


def _with_length(sizes: tuple[int, ...], axis: int, length: int) -> tuple[int, ...]:
    return *sizes[:axis], length, *sizes[axis + 1 :]


def fewer_groups(judge: Judge) -> None:
    def works(axis: int, count: int) -> bool:
        groups = _with_length(judge.best.case.program.groups, axis, count)
        return judge.accepts(_on_both(judge.best.case, lambda each: replace(each, groups=groups)))

    case = judge.best.case
    for axis in (2, 1, 0) if case.of_good_side.program.groups == case.program.groups else ():
        _smallest(case.program.groups[axis], partial(works, axis))


def smaller_groups(judge: Judge) -> None:
    """Not where invocations meet in subgroups: no check sees a read of an invocation that is not there."""
    programs = (judge.best.case.program, judge.best.case.of_good_side.program)
    meeting = {each for each in Capability if any(word in each.name for word in ("Group", "group", "Cooperative"))}
    if any(meeting.intersection(each.interface.requirements.capabilities) for each in programs):
        return

    def works(size: tuple[int, ...]) -> bool:
        def change(each: Program) -> Program:
            return replace(each, code=modules.with_local_size(each.module, size).to_bytes())

        return judge.accepts(_on_both(judge.best.case, change))

    first = programs[0].interface.local_size
    if first != programs[1].interface.local_size or max(first) == 1 or works((1, 1, 1)):
        return
    for axis in (2, 1, 0):
        size = judge.best.case.program.interface.local_size
        any(works(_with_length(size, axis, 4**power)) for power in range(5) if 4**power < size[axis])


def smaller_buffers(judge: Judge, *, same_output: bool = False) -> None:
    """Not where the original is out of bounds already: that would let any access be."""

    def works(name: str, start: int, stride: int, count: int) -> bool:
        held = judge.best.case.held[name]
        case = judge.best.case.with_held(name, replace(held, data=held.data[: start + count * stride]))
        return judge.accepts(case, same_output=same_output)

    if "bounds" in {*judge.unchecked, *(check for check, _ in judge.allowed)}:
        return
    for name, held in judge.best.case.used.items():
        if rest := (0, 16) if held.address else open_array(held.block):
            _smallest((len(held.data) - rest[0]) // rest[1], partial(works, name, *rest))


def simpler_inputs(judge: Judge) -> None:
    """Zeros wherever they do, in ever smaller parts of all buffers and images; then floats of two digits."""

    def attempt(name: str, held: Held) -> bool:
        return held.data == judge.best.case.held[name].data or judge.accepts(judge.best.case.with_held(name, held))

    names, until = list(judge.best.case.used), time.monotonic() + _FOR_INPUTS * (judge.deadline - time.monotonic())
    for name, start, end in _parts({name: judge.best.case.held[name].seen().size for name in names}):
        if time.monotonic() > until:
            break
        values = (held := judge.best.case.held[name]).seen().copy()
        values[start:end] = 0
        attempt(name, held.holding(values))
    for name in names:
        values = (held := judge.best.case.held[name]).seen()
        if values.dtype.kind == "f" and not held.types:
            with np.errstate(all="ignore"):
                unit = 10 ** (np.floor(np.log10(np.abs(values.astype(np.float64)))) - 1)
                rounded = (np.round(values / unit) * unit).astype(values.dtype)
            attempt(name, held.holding(np.where(np.isfinite(rounded), rounded, values)))


def _parts(sizes: dict[str, int]) -> Iterator[tuple[str, int, int]]:
    """The last come first, so that the fault stays with the first elements, which need the fewest invocations."""
    for count in (2**power for power in range(_MOST_PARTS.bit_length())):
        for name, size in sizes.items():
            if count < 2 * size:
                yield from ((name, size * at // count, size * (at + 1) // count) for at in reversed(range(count)))


class ModuleSteps:
    def __init__(self, judge: Judge, tools: Tools) -> None:
        self._judge, self._tools, self._named = judge, tools, judge.first.case.program.module
        self._verdicts: dict[bytes, bool] = {}
        self.cut_short = False  # spirv-reduce was, the last time

    @property
    def _program(self) -> Program:
        return self._judge.best.case.program

    def _accepts(self, module: Module | None) -> bool:
        if not module or not (tidy := modules.tidied(module, self._named)):
            return False
        key = replace(tidy, bound=0).to_bytes()
        if key not in self._verdicts:
            self._verdicts[key] = False
            program = replace(self._program, code=tidy.to_bytes())
            with suppress(BadModule):
                if program.slots.keys() <= program.bound.keys():
                    self._verdicts[key] = self._judge.accepts(
                        replace(self._judge.best.case, program=program), same_output=True
                    )
        return self._verdicts[key]

    def optimise(self, *, both: bool = False) -> None:
        """Under `both`, the good build's module too."""
        case = self._judge.best.case
        if both and (old := case.reference) and (made := self._tools.optimized(modules.specialized(old), _BOLDEST)):
            reference = replace(old, code=(modules.tidied(made, old.module) or old.module).to_bytes())
            self._judge.simplify_reference(reference)
        self._verdicts.clear()
        for passes in _OPTIMISATIONS:
            before = self._program.instructions
            self._accepts(self._tools.optimized(modules.specialized(self._program), passes))
            if self._program.instructions < before:
                return

    def reduce(self) -> None:
        """Most of spirv-reduce's steps only remove what is dead. With those removed first, they need no replay."""
        self._verdicts.clear()
        module = modules.without_names(self._program.module)
        passes = _TIDY if self._accepts(self._tools.optimized(module, _TIDY)) else ()
        seconds = _FOR_REDUCE * max(self._judge.deadline - time.monotonic(), 0)
        until = time.monotonic() + seconds

        def wanted(candidate: Module) -> bool:
            if time.monotonic() > until:
                raise OutOfTime
            return self._accepts(candidate)

        with suppress(OutOfTime):
            self._tools.reduce(module, passes, wanted, seconds + _GRACE)
        self.cut_short = time.monotonic() > until


def plan(judge: Judge, tools: Tools) -> Iterator[tuple[str, Callable[[], None]]]:
    """The steps in their order, each with its name. It looks at what the earlier ones did."""
    of_module, first = ModuleSteps(judge, tools), judge.first
    groups = [] if first.recorded else [("fewer workgroups", partial(fewer_groups, judge))]
    if not judge.checks:
        yield from groups
        return
    data = [
        *groups,
        ("smaller workgroups", partial(smaller_groups, judge)),
        ("smaller buffers", partial(smaller_buffers, judge)),
        ("simpler inputs", partial(simpler_inputs, judge)),
    ]
    yield from groups
    yield "spirv-opt", partial(of_module.optimise, both=True)  # it keeps the meaning, and speeds up all that follows
    yield from () if first.recorded else data[1:]
    while True:
        before = judge.best.case.program.instructions
        yield "spirv-opt", of_module.optimise
        yield "spirv-reduce", of_module.reduce
        # With two builds, the reduced module is known to act like the original for these inputs alone.
        if first.between_builds:
            yield "smaller buffers", partial(smaller_buffers, judge, same_output=True)
        else:
            yield from data
        if judge.best.case.program.instructions >= before:
            break
    if of_module.cut_short:
        raise OutOfTime
