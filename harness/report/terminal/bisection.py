"""A bisection's answers, for a terminal."""

from collections.abc import Iterator

from harness.runs.bisect.wording import cause_lines, heading, remarks, symptom_words
from harness.runs.wording import visible
from harness.store.bisect_record import Bisection


def bisection_lines(bisection: Bisection) -> Iterator[str]:
    for answer in bisection.answers:
        yield visible(symptom_words(answer.symptom))
        yield f"  {heading(answer)}{':' if answer.cause else '.'}"
        yield from (f"    {visible(line)}" for line in cause_lines(answer))
        yield from (f"  {visible(line)}" for line in remarks(answer))
        yield from [f"  Log: {answer.log}"] if answer.log else []
    yield from map(visible, bisection.left)
