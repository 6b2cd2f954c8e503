"""From trials to verdicts: how often a set of changes is tried, and what a failure with other words counts as."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence

from harness.runs.bisect.change import Choice
from harness.runs.bisect.search import Verdict
from harness.runs.bisect.trials import Result, Trial
from harness.store.bisect_record import Tally

_DOUBT = 0.01  # the chance that a bad set passes often enough to be taken for good


class Varies(Exception):
    """The same inputs gave different results, while one trial was taken to be enough."""


class Evidence:
    def __init__(
        self,
        run: Callable[[Sequence[Trial]], list[tuple[Result, bool]]],
        everything: Choice,
        width: int,
        tell: Callable[[Trial, Result, bool], None],
    ) -> None:
        self._run, self._everything, self._width, self._tell = run, everything, width, tell
        self.results: dict[Choice, list[Result]] = defaultdict(list)
        self.passes = 1  # after so many, a set counts as good

    @property
    def trials(self) -> int:
        return sum(map(len, self.results.values()))

    def observe(self, choices: Sequence[Choice], *, final: bool = False) -> list[Result]:
        """One more trial of each."""
        numbers = {choice: itertools.count(len(self.results[choice])) for choice in choices}
        trials = [Trial(choice, next(numbers[choice]), final) for choice in choices]
        results = self._run(trials)
        for trial, (result, kept) in zip(trials, results, strict=True):
            self.results[trial.choice].append(result)
            self._tell(trial, result, kept)
        return [result for result, _ in results]

    def repeat(self, choice: Choice, times: int, until: Callable[[], bool] = lambda: False) -> None:
        """So that it has been tried that often."""
        while (lacking := times - len(self.results[choice])) > 0 and not until():
            self.observe([choice] * min(lacking, self._width))

    def tally(self, choice: Choice) -> Tally:
        seen = [result.seen for result in self.results[choice] if result.seen != "untestable"]
        return Tally(failed=len(seen) - seen.count("good"), trials=len(seen))

    def varies(self, choice: Choice) -> bool:
        tally = self.tally(choice)
        return 0 < tally.failed < tally.trials or any(result.seen == "varies" for result in self.results[choice])

    def verdicts(self, choices: Sequence[Choice]) -> list[Verdict]:
        while undecided := [choice for choice in choices if self._lacks(choice)]:
            spare = max(1, self._width // len(undecided))
            self.observe([choice for choice in undecided for _ in range(min(spare, self._lacks(choice)))])
        return [self._verdict(choice) for choice in choices]

    def verdict(self, choice: Choice) -> Verdict:
        return self.verdicts([choice])[0]

    def _lacks(self, choice: Choice) -> int:
        results = self.results[choice]
        return max(0, self.passes - len(results)) if all(result.seen == "good" for result in results) else 0

    def _verdict(self, choice: Choice) -> Verdict:
        if self.passes == 1 and self.varies(choice):
            raise Varies
        seen = {result.seen for result in self.results[choice]}
        if seen & {"bad", "varies"} or ("alike" in seen and self._is_the_same_failure(choice)):
            return "bad"
        return "good" if seen == {"good"} else "untestable"

    def _is_the_same_failure(self, choice: Choice) -> bool:
        """A failure with other words may come only from the mixing, as when a test expects what the old source does
        not do yet. Then the opposite mixture fails too. If that passes, the bad run's failure needs these changes."""
        if any(result.seen == "alike" for result in self.results[self._everything]):
            return True  # its words differ from run to run
        if not choice or any(change.commit for change in choice):
            return False
        self.repeat(opposite := self._everything - choice, 1)
        return self.results[opposite][0].seen == "good"


def passes_needed(tally: Tally) -> int | None:
    """For a failure that shows so often. The rate is taken at the low end: Wilson's bound at one standard error."""
    if not tally.failed:
        return None
    failed, trials = tally.failed, tally.trials
    rate = (failed + 0.5 - math.sqrt(failed * (trials - failed) / trials + 0.25)) / (trials + 1)
    return max(3, math.ceil(math.log(_DOUBT) / math.log(1 - rate)))
