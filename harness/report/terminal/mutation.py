"""What `mutate` and `trim` print."""

from collections.abc import Iterator

from harness.runs.wording import count, visible
from harness.store.mutation_record import Fate, Mutation, Trimmed
from harness.text import some

_WHY: dict[Fate, str] = {
    "unnoticed": "it changes a value, and the tests pass all the same",
    "no-difference": "tests get here, but only with values for which it makes no difference",
    "not-reached": "no test gets here",
    "not-planted": "not counted: its tests did not load the faulty module, or fail when they run apart from the others",
}


def _share(caught: int, planted: int) -> str:
    """Rounded down, so that it never seems to reach a floor that it is under."""
    return f"{1000 * caught // max(1, planted) / 10:.1f}%"


def mutation_lines(found: Mutation) -> Iterator[str]:
    survivors = sorted((each for each in found.faults if each.fate != "caught"), key=lambda e: (e.file, e.line or 0))
    for fault in survivors:
        place = f"{fault.file}:{fault.line}" if fault.line else f"{fault.file}, in {fault.function}"
        yield visible(f"{place}: {fault.change}")
        yield from [visible(f"    | {fault.source}")] * bool(fault.source)
        yield f"    {_WHY[fault.fate]}"
    scores = sorted((each for each in found.scores if each.planted), key=lambda each: each.caught / each.planted)
    yield from [""] * bool(survivors)
    yield "  score  caught  planted  possible  shader"
    for each in scores:
        share = _share(each.caught, each.planted)
        yield visible(f"{share:>7} {each.caught:>7,} {each.planted:>8,} {each.possible:>9,}  {each.file}")
    yield ""
    yield from _remarks(found)
    faults = count(found.planted, "planted fault")
    yield (
        f"{found.origin}: {count(found.tests, 'test')} caught {found.caught:,} of {faults}"
        f" ({_share(found.caught, found.planted)}), with the seed {found.seed}"
    )


def _remarks(found: Mutation) -> Iterator[str]:
    if found.failing:
        yield visible(f"These tests fail with no fault, and so could catch none: {some(found.failing)}")
    if len(found.faults) < found.wanted:
        yield f"The time ran out after {len(found.faults):,} of {found.wanted:,} faults. Run it again to go on."


def trim_lines(found: Mutation, trimmed: Trimmed) -> Iterator[str]:
    total, share = trimmed.kept + len(trimmed.redundant), trimmed.seconds_after / max(0.1, trimmed.seconds_before)
    yield from _remarks(found)
    kept = f"{trimmed.kept:,} of {count(total, 'test')}"
    yield f"{found.origin}: the default run keeps {kept}, and {share:.0%} of their time."
    if trimmed.kept_for_faults:
        yield f"Kept because no other test caught a planted fault: {trimmed.kept_for_faults:,}"
