"""Finds the dispatch at which the two sides part."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from harness.guest.module.tables.grammar import Op
from harness.guest.protocol.capture import Blob, Dispatch
from harness.guest.protocol.replay import Replayed
from harness.runs.shrink.capture import Captured
from harness.runs.shrink.case import CannotReplay, Case, Contents, Held
from harness.runs.shrink.difference import Difference, differences
from harness.runs.shrink.isolate import isolate
from harness.runs.shrink.pairing import changed_parts, counterparts, outputs_in_common, shared_names, with_reference
from harness.runs.shrink.replay import Replayer

REPLAY_SECONDS = 120.0
_MUCH_GRAVER = 20  # a difference is passed over for a later one that is so many times as large
_FILLER = 1000  # a float so many times as large as the usual ones of its buffer is taken for padding


@dataclass(frozen=True, kw_only=True)
class Shown:
    """A case that shows the fault, and what each side made of it."""

    case: Case
    how: Replayed  # it ended on the bad side
    got: Contents
    expected: Contents
    difference: Difference | None  # None for a crash or a hang
    recorded: bool = False  # `expected` is from the good side's capture, and is right for these inputs alone

    @property
    def between_builds(self) -> bool:
        return self.recorded or self.case.reference is not None


@dataclass(frozen=True)
class Suspect:
    index: int
    shown: Shown
    difference: Difference
    doubt: str  # why the difference may well be harmless

    @property
    def weight(self) -> tuple[bool, float]:
        return not self.doubt, self.difference.severity


class _Counterpart(NamedTuple):
    """The good side's own dispatch for one of the bad side."""

    changed: bool  # it has another module, or other constants
    paired: Case | None  # with that program on the bad side's inputs, if it can take them
    after: Contents  # what it left, by the bad side's names


def _left(dispatch: Dispatch) -> list[Blob | None]:
    """What all that it binds held afterwards."""
    resources = (*(each.buffer or each.image for each in dispatch.descriptors), *dispatch.addressed)
    return [each.after for each in resources if each]


def _without_filler(held: Held) -> Held:
    if (values := held.seen()).dtype.kind != "f" or held.format or held.types:
        return held
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    usual = float(np.quantile(np.unique(sizes), 0.5, method="lower")) if len(sizes) else np.inf
    with np.errstate(all="ignore"):
        return held.holding(
            np.where(np.abs(values.astype(np.float64)) < _FILLER * usual, values, np.zeros_like(values))
        )


class Search:
    """`good` is None where both sides have the same driver. `share` is the user's tolerance."""

    def __init__(
        self, captures: tuple[Captured, Captured], bad: Replayer, good: Replayer | None, share: float | None
    ) -> None:
        (self._ours, self._theirs), self._bad, self._good, self._share = captures, bad, good, share
        self._pairs = counterparts(self._ours.capture, self._theirs.capture)
        self.unjudged: dict[int, str] = {}  # why, for each dispatch
        self.passed_over: list[Suspect] = []
        self.other_inputs: list[int] = []  # the dispatches that got other inputs than their counterparts
        self.nearest = 0.0, 0  # the largest difference within the tolerance, and its dispatch

    def first(self, indices: Iterable[int]) -> Suspect | None:
        """With the user's own tolerance, the first that differs. Else the first that is not dwarfed by a later one."""
        suspects: list[Suspect] = []
        for index in indices:
            try:
                suspects += filter(None, [found := self._judge(index)])
            except CannotReplay as error:
                self.unjudged[index] = str(error)
                continue
            if found and not found.doubt and (self._share is not None or found.weight[1] * _MUCH_GRAVER >= 1):
                break
        if not suspects:
            return None
        sure, gravest = max(each.weight for each in suspects)
        chosen = next(each for each in suspects if each.weight >= (sure, gravest / _MUCH_GRAVER))
        self.passed_over = suspects[: suspects.index(chosen)]
        return chosen

    def _counterpart(self, index: int, case: Case) -> _Counterpart | None:
        if index not in self._pairs:
            return None
        ours, dispatch = self._ours.capture.dispatches[index], self._theirs.capture.dispatches[self._pairs[index]]
        theirs, left = isolate(self._theirs, dispatch)
        names = shared_names(case, theirs)
        inputs = {own: theirs.held[other].data for other, own in names.items() if other not in theirs.outputs}
        if others := differences(case, case.before, inputs, self._share):
            self.other_inputs.append(index)
        # Another shader, which got other inputs, may take something else in the same place.
        same_job = ours.sources == dispatch.sources and case.program.slots.keys() == theirs.program.slots.keys()
        paired = with_reference(case, theirs) if same_job or not others else None
        names = names if paired else outputs_in_common(case, theirs)
        after = {own: left[other] for other, own in names.items() if other in left}
        return _Counterpart(bool(changed_parts(case.program, theirs.program)), paired, after)

    def _judge(self, index: int) -> Suspect | None:
        dispatch, place = self._ours.capture.dispatches[index], self._pairs.get(index)
        if (
            place is not None
            and not dispatch.problems
            and _left(dispatch) == _left(self._theirs.capture.dispatches[place])
        ):
            return None
        case, after = isolate(self._ours, dispatch)
        other = self._counterpart(index, case)
        whole = other and other.after and other.after.keys() >= set(case.outputs)
        if other and whole and not differences(case, after, other.after, self._share):
            self._note_nearest(index, case, after, other.after)
            return None
        if not self._good and not other:
            raise CannotReplay("the good side has no dispatch like it")
        if not self._good and other and not other.changed:
            return None
        got = self._finished(self._bad, case)
        case, expected, recorded = self._expected(case, other)
        found = differences(case, got, expected, self._share, after)
        if not found:
            if differences(case, got, after, self._share):
                raise CannotReplay("by itself it gives other results than it gave in the test")
            self._note_nearest(index, case, got, expected)
            return None
        how = Replayed("finished")
        shown = Shown(case=case, how=how, got=got, expected=expected, difference=found[0], recorded=recorded)
        return self._weighed(Suspect(index, shown, found[0], ""))

    def _expected(self, case: Case, other: _Counterpart | None) -> tuple[Case, Contents, bool]:
        """The bad side's program on the good driver, unless the good side's own program gives something else."""
        good = self._good or self._bad
        if not other or not other.changed:
            return case, self._finished(good, case), False
        right = self._finished(good, other.paired.of_good_side) if other.paired else other.after
        alike = self._good.run(case, REPLAY_SECONDS).after if self._good else {}
        if alike and not differences(case, alike, right, self._share):
            return case, alike, False
        if not right:
            raise CannotReplay("the good side has no dispatch with outputs of the same size")
        return other.paired or case, {**case.before, **right}, not other.paired

    def _weighed(self, suspect: Suspect) -> Suspect:
        shown, difference = suspect.shown, suspect.difference
        case = replace(shown.case, held={name: _without_filler(each) for name, each in shown.case.held.items()})
        if case.before != shown.case.before and not shown.recorded:
            got = self._bad.run(case, REPLAY_SECONDS).after
            expected = (self._good or self._bad).run(case.of_good_side, REPLAY_SECONDS).after
            if not (found := differences(case, got, expected, self._share) if got and expected else None):
                return replace(suspect, doubt="only where its inputs are huge or no numbers, as padding is")
            shown = replace(shown, case=case, got=got, expected=expected, difference=(difference := found[0]))
        doubt = "only in elements that the good side does not write" if difference.kind == "written" else ""
        if any(Op.AtomicLoad <= each.op <= Op.AtomicXor for each in case.program.module.functions):
            held = shown.case.held[difference.name]
            one, other = (np.sort(held.seen(side[difference.name])) for side in (shown.got, shown.expected))
            doubt = "only in the order of its results, which atomics decide" if np.array_equal(one, other) else doubt
        return Suspect(suspect.index, shown, difference, doubt)

    def _note_nearest(self, index: int, case: Case, got: Contents, expected: Contents) -> None:
        self.nearest = max([self.nearest, *((each.severity, index) for each in differences(case, got, expected, 0))])

    def _finished(self, side: Replayer, case: Case) -> Contents:
        if (ran := side.run(case, REPLAY_SECONDS)).how.end != "finished":
            where = "bad" if side is self._bad else "good"
            raise CannotReplay(f"on the {where} side, {ran.how.message.removeprefix('the case: ')}")
        return ran.after
