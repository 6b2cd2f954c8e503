"""Which of a port's tests the default run needs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set

from harness.errors import PortError
from harness.store.mutation_record import Trimmed
from harness.suites.mutation.cover import cheapest_cover
from harness.suites.mutation.field import Covering, Field
from harness.suites.mutation.survey import Tester, failing
from harness.suites.redundant import can_be_listed
from harness.text import some

# A test's measured time hides the compiling that an earlier test or run has done for it. So it is also charged these
# seconds, and the second for each fault that its modules could be given.
_LEAST, _COMPILING = 0.05, 0.0004
_FAVOUR = 4  # a test that runs today is taken for so many times cheaper, lest noise in the times rewrite the list


class Trimming:
    def __init__(self, field: Field, testers: Sequence[Tester], redundant: Set[str], share: float) -> None:
        if red := failing(testers):
            hint = "see them with `harness test --full`; mend them or put them into a baseline, and trim again"
            raise PortError(f"no test is left out while some fail: {some(red)}", hint)
        shaders: dict[str, set[Covering]] = defaultdict(set)
        covers: dict[str, set[Covering]] = defaultdict(set)
        self._share, self._seconds = share, defaultdict[str, float](float)
        for tester in testers:
            shaders[tester.full_name] |= field.shaders_of(tester)
            covers[tester.full_name] |= field.covered_by(tester)
            self._seconds[tester.full_name] += tester.sighting.seconds + _LEAST + _COMPILING * field.size_of(tester)
        # Of a test that runs no shader, nothing is known that another could cover.
        given = {name for name, own in covers.items() if not own or not can_be_listed(name)}
        given |= {each.full_name for each in testers if _must_stay(each)}
        costs = {name: own * (_FAVOUR if name in redundant else 1) for name, own in self._seconds.items()}
        sizes = Counter(file for file, _ in set().union(*covers.values()))
        kept = cheapest_cover(covers, costs, given, lambda part: 1 / sizes[part[0]], share / 100)
        self.kept = cheapest_cover(shaders, costs, kept)

    def conclude(self, catchers: Iterable[Tester]) -> Trimmed:
        kept = self.kept | {each.full_name for each in catchers}
        return Trimmed(
            redundant=tuple(sorted(self._seconds.keys() - kept)),
            share=self._share,
            kept=len(kept),
            kept_for_faults=len(kept - self.kept),
            seconds_before=round(sum(self._seconds.values()), 1),
            seconds_after=round(sum(self._seconds[name] for name in kept), 1),
        )


def _must_stay(tester: Tester) -> bool:
    """It cannot be left out alone, or it has golden images, or a baseline speaks of it."""
    bench, listed = tester.bench, tester.bench.listed
    if listed is None or tester.name in listed.linked or bench.suite.pictures:
        return True
    return tester.name in bench.expected_to_fail or tester.full_name in bench.expected_to_fail
