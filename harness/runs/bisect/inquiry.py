"""The search for the cause of one symptom, from its first trial to its answer."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace as with_fields
from pathlib import Path

from msgspec.structs import replace

from harness.errors import HarnessError
from harness.runs.bisect.change import Change, Choice, Key
from harness.runs.bisect.evidence import Evidence, Varies, passes_needed
from harness.runs.bisect.mixture import Mixture
from harness.runs.bisect.search import Found, Search, Verdict
from harness.runs.bisect.surroundings import unvaried
from harness.runs.bisect.symptoms import Case
from harness.runs.bisect.trials import Bench, OutOfTime, Result, Trial, Trials
from harness.runs.wording import count, duration
from harness.store.bisect_record import Answer, Cause, Ending

_NOTHING: Choice = frozenset()
_MOST_CONFIRMATIONS, _MOST_CANDIDATES = 6, 50
_OF_BUILDS = 3  # a repeated build costs too much for more
_WORDS = {
    "good": "good",
    "bad": "bad",
    "alike": "fails with other words",
    "varies": "varies",
    "untestable": "untestable",
}


class Inquiry:
    """`repeats` is how often a result that may be flaky is tried. `likely` are the causes of other symptoms."""

    def __init__(
        self, case: Case, bench: Bench, scratch: Path, folder: Path, repeats: int, likely: Collection[Key]
    ) -> None:
        self._case, self._bench, self._likely = case, bench, likely
        self._repeats = repeats if case.is_tested else min(repeats, _OF_BUILDS)
        self._mixture = mixture = Mixture(case, scratch, bench.jail, bench.tree, bench.notify)
        self._everything: Choice = frozenset(mixture.changes)
        self._evidence = Evidence(Trials(case, mixture, bench, folder).run, self._everything, bench.width, self._tell)
        self._changed = len(mixture.changes)
        self._suspects: Sequence[Cause] = _causes(mixture.changes)
        self._left = self._changed
        self._notes: list[str] = []
        self.keys: set[Key] = set()  # of the cause, once it is found

    def answer(self) -> Answer:
        self._bench.notify(f"{count(self._changed, 'input')} changed")
        try:
            try:
                return self._steady()
            except Varies:
                return self._intermittent()
        except OutOfTime:
            reason = f"The time ran out with {count(self._left, 'suspect')} left."
            return replace(self._answer("ambiguous", reason, self._suspects), finished=False)

    def _steady(self) -> Answer:
        evidence, everything = self._evidence, self._everything
        evidence.observe([everything, _NOTHING][: self._bench.width] if everything else [everything])
        if self._case.file is not None:
            evidence.repeat(everything, 2)  # the first may have come from the cache
        if self._verdict(everything) == "good":
            evidence.repeat(everything, self._repeats, lambda: evidence.varies(everything))
        if (verdict := self._verdict(everything)) != "bad":
            return self._not_as_recorded(everything, verdict)
        if self._verdict(_NOTHING) == "bad":
            evidence.repeat(_NOTHING, self._repeats, lambda: evidence.varies(_NOTHING))
        if (verdict := self._verdict(_NOTHING)) != "good":
            return self._not_as_recorded(_NOTHING, verdict)
        return self._search()

    def _intermittent(self) -> Answer:
        """A change can bring in a failure that shows only now and then. A set is then good only after many passes."""
        evidence = self._evidence
        if self._case.file is not None:
            reason = "The same inputs give different bytes from build to build. `harness reproduce` shows where."
            return self._flake(reason)
        self._bench.notify("The same inputs gave different results, so each run's inputs are repeated")
        evidence.repeat(self._everything, self._repeats)
        needed = passes_needed(evidence.tally(self._everything))
        rare = needed is None or needed > 3 * self._repeats
        evidence.repeat(_NOTHING, self._repeats)
        if needed and not rare:
            evidence.repeat(_NOTHING, needed, lambda: bool(evidence.tally(_NOTHING).failed))
        if evidence.tally(_NOTHING).failed:
            return self._flake("It is flaky: it also fails with the good run's inputs, so no change is the cause.")
        if rare or not needed:
            return self._flake("It is flaky, and fails too rarely to search. A larger --repeat tries for longer.")
        evidence.passes = needed
        try:
            return self._search()
        except Varies:
            return self._flake("It is flaky: inputs that had passed many times then failed.")

    def _search(self) -> Answer:
        changes = sorted(self._mixture.changes, key=lambda change: change.key not in self._likely)
        cuts = [change for change in changes if change.key in self._likely][-1:] or self._mixture.cuts
        found = Search(self._evidence.verdicts, self._bench.width, self._narrowed).smallest(changes, cuts)
        bad, without = found.changes, frozenset(found.changes.difference(found.groups[0]))
        causes, certain = list[Cause](), True
        for group in found.groups:
            named: Sequence[Cause] = _causes(group)
            if len(group) == 1 and group[0].key in self._mixture.commits and (closer := self._commit(bad, group[0])):
                named, bad, without = closer
            causes += named
            certain = certain and len(named) == 1
        shown = self._confirm(bad, without if self._verdict(without) == "good" else _NOTHING)
        self.keys = {change.key for change in bad}
        answer = self._answer("found" if certain else "ambiguous", self._reason(found, bad, certain), causes)
        along = (*_causes(found.along), *(cause for change in bad for cause in change.along))
        along = tuple(cause for cause in dict.fromkeys(along) if cause not in causes)
        answer = replace(answer, along=along, explains=shown.explains, log=shown.log)
        return answer if self._evidence.passes == 1 else self._with_rates(answer)

    def _commit(self, bad: Choice, change: Change) -> tuple[list[Cause], Choice, Choice] | None:
        """The commit, or the candidates; the set that has it, and the same set just before it."""
        commits, name = self._mixture.commits[change.key], change.causes[0].name

        def at(commit: str) -> Choice:
            return bad - {change} | {with_fields(change, commit=commit)}

        def narrowed(suspects: Sequence[str]) -> None:
            self._left = len(suspects)
            self._suspects = [Cause(kind="source", name=name, old="", new=commit) for commit in suspects]

        try:
            history = commits.history
        except HarnessError as error:
            self._notes.append(f"The commits of {name} were not searched: {error.message}")
            return None
        if commits.edited and self._verdict(at(history.bad)) == "good":
            edits = Cause(kind="source", name="uncommitted edits", old=history.bad, new="", files=commits.edited)
            return [self._mixture.named(change.key, edits)], bad, at(history.bad)
        self._changed += history.length - 1
        found = history.first_bad(
            lambda some: self._evidence.verdicts(list(map(at, some))), self._bench.width, narrowed
        )
        parent = history.parent(found[0]) if found else None
        if not parent or self._evidence.verdicts([at(found[-1]), at(parent)]) != ["bad", "good"]:
            self._notes.append(f"No commit that leads from {history.good:.12} to {history.bad:.12} brings it in.")
            return None
        name = name if change.causes[0].kind == "source" else "commit"
        causes = [self._mixture.named(change.key, history.cause(name, commit)) for commit in found[-_MOST_CANDIDATES:]]
        return causes, at(found[-1]), at(parent)

    def _confirm(self, bad: Choice, good: Choice) -> Result:
        """Both again, so that a flake cannot pass for a cause. Tests are cheap, and take what the search has saved."""
        evidence = self._evidence
        self._left, first = 1, evidence.results[bad][0]
        spare = int(2 * math.log2(max(1, self._changed))) + 4 - evidence.trials if self._case.is_tested else 0
        if evidence.passes > 1:
            evidence.repeat(good, len(evidence.results[good]) + evidence.passes, lambda: evidence.varies(good))
            if evidence.varies(good):
                raise Varies
            return next(result for result in evidence.results[bad] if result.seen != "good")
        first = evidence.observe([bad, good], with_others=bad)[0]
        evidence.observe([good, bad, good, bad][: max(0, min(spare, _MOST_CONFIRMATIONS) - 2)])
        if evidence.varies(bad) or evidence.varies(good):
            raise Varies
        return first

    def _reason(self, found: Found[Change], bad: Choice, certain: bool) -> str:
        if not certain:
            return "Together they bring it in, and no smaller part of them could be built and tried."
        tally, what = self._evidence.tally(bad), "this change" if len(found.groups) == 1 else "these changes together"
        return f"The good run's inputs with {what} showed it in {tally.failed} of {count(tally.trials, 'trial')}."

    def _not_as_recorded(self, choice: Choice, verdict: Verdict) -> Answer:
        whose = "good" if verdict == "bad" or (self._everything and not choice) else "bad"
        trials, last = count(len(self._evidence.results[choice]), "trial"), self._evidence.results[choice][-1]
        if verdict == "untestable":
            reason = f"The {whose} run's inputs give another result here: {last.reason}"
        elif verdict == "bad":
            reason = f"The good run's inputs show it too, in {trials}."
        else:
            reason = f"The bad run's inputs did not show it in {trials}."
        if held := self._mixture.packages.held:
            why = (
                "cannot be downloaded in both versions"
                if self._bench.jail.takes_pins
                else "are fixed by the engine none"
            )
            return replace(
                self._answer("ambiguous", f"{reason} These {why}, and so were not varied.", held), log=last.log
            )
        self._notes += unvaried(self._case, self._mixture, self._bench.jail)
        return replace(self._answer("not-reproducible", reason, ()), log=last.log)

    def _flake(self, reason: str) -> Answer:
        return self._with_rates(self._answer("not-reproducible", reason, ()))

    def _with_rates(self, answer: Answer) -> Answer:
        good, bad = map(self._evidence.tally, (_NOTHING, self._everything))
        return replace(answer, flaky=True, with_good=good if good.trials else None, with_bad=bad)

    def _answer(self, outcome: Ending, reason: str, causes: Sequence[Cause]) -> Answer:
        return Answer(
            symptom=self._case.symptom,
            good=self._case.good.run.id,
            bad=self._case.bad.run.id,
            outcome=outcome,
            reason=reason,
            changed=self._changed,
            trials=self._evidence.trials,
            cause=tuple(causes),
            notes=tuple(dict.fromkeys(self._notes)),
        )

    def _verdict(self, choice: Choice) -> Verdict:
        return self._evidence.verdicts([choice])[0]

    def _narrowed(self, suspects: Sequence[Change]) -> None:
        self._suspects, self._left = _causes(suspects), len(suspects)

    def _tell(self, trial: Trial, result: Result, kept: bool) -> None:
        choice, commits = trial.choice, [change.commit for change in trial.choice if change.commit]
        what = f"commit {commits[-1]:.12}" if commits else f"{len(choice)} of {count(len(self._everything), 'change')}"
        what = "the bad run's inputs" if choice == self._everything else what if choice else "the good run's inputs"
        took = "kept from before" if kept else duration(result.seconds)
        left = f"{count(self._left, 'suspect')}, " if self._left > 1 else ""
        seen = f"{_WORDS[result.seen]} ({result.reason})"
        self._bench.notify(
            f"Trial {self._evidence.trials} ({left}{took}): {what}{', again' * bool(trial.number)}: {seen}"
        )


def _causes(changes: Sequence[Change]) -> list[Cause]:
    return [cause for change in changes for cause in change.causes]
