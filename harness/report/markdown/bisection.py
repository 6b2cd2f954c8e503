"""A night's causes, for the top of its summary."""

from collections.abc import Iterator

from harness.report.markdown.diff import block, code
from harness.runs.bisect.wording import cause_lines, heading, remarks, symptom_words
from harness.store.bisect_record import Bisection

_MOST_ANSWERS = 10


def cause_items(bisection: Bisection) -> Iterator[str]:
    for answer in bisection.answers[:_MOST_ANSWERS]:
        first = f"- {code(symptom_words(answer.symptom))}. **{heading(answer)}{':' if answer.cause else '.'}**"
        yield "\n".join([first, *(f"  - {code(line)}" for line in cause_lines(answer)), *block(list(remarks(answer)))])
    if (more := len(bisection.answers) - _MOST_ANSWERS) > 0:
        yield f"- {more:,} more are in the report."
    yield from (f"- {code(line)}" for line in bisection.left[:_MOST_ANSWERS])
