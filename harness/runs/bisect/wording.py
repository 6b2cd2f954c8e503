"""A bisection in words, as every report spells it. The text is plain, and each report escapes it."""

from collections.abc import Iterator

from harness.runs.wording import count
from harness.store.bisect_record import Answer, Cause, Symptom
from harness.text import some

_MOST_LISTED = 12
_VERBS = {
    "Fail": "fails",
    "Crash": "crashes",
    "Timeout": "times out",
    "Flake": "is flaky",
    "KnownFlake": "is flaky",
    "NoDispatch": "does not reach the driver",
    "UnexpectedImprovement": "no longer fails as expected",
    "ExpectedFail": "fails as a baseline allows",
    "Skip": "skips",
}


def symptom_words(symptom: Symptom) -> str:
    port, subject, what = symptom.port, symptom.subject, symptom.what
    if symptom.kind == "phase":
        return f"{port} fails in {subject}" + f": {what}" * bool(what)
    if symptom.kind == "bytes":
        return f"{subject + ' in ' if subject else ''}the package of {port} has other bytes"
    return f"{subject} of {port} " + (
        f"has a finding of {what}" if symptom.kind == "finding" else _VERBS.get(what, f"is {what}")
    )


def _is_commit(text: str) -> bool:
    return len(text) in (40, 64) and set(text) <= set("0123456789abcdef")


def cause_words(cause: Cause) -> str:
    files = f" [{some(cause.files, 5)}]" if cause.files else ""
    if cause.files and not cause.new:
        return f"{cause.kind} {cause.name} {cause.detail}".strip() + files
    if _is_commit(cause.new) and (cause.detail or cause.files or not cause.old):
        return f"{cause.kind} {cause.name}: commit {cause.new:.12} {cause.detail}".strip() + files
    old, new = (text[:12] if _is_commit(text) else text for text in (cause.old, cause.new))
    move = f"{old} -> {new}" if old and new else f"added {new}" if new else f"removed {old}"
    return f"{cause.kind} {cause.name}: {move}" + f" ({cause.detail})" * bool(cause.detail)


def heading(answer: Answer) -> str:
    if answer.outcome == "found":
        return "The cause" if len(answer.cause) == 1 else f"The cause is these {len(answer.cause)} changes together"
    if answer.outcome == "ambiguous":
        return "Cannot tell between these" if len(answer.cause) > 1 else "Cannot tell whether it is this"
    return "Not reproducible: it is flaky" if answer.flaky else "Not reproducible"


def cause_lines(answer: Answer) -> list[str]:
    more = len(answer.cause) - _MOST_LISTED
    return [*map(cause_words, answer.cause[:_MOST_LISTED]), *([f"and {more:,} more"] if more > 0 else [])]


def remarks(answer: Answer) -> Iterator[str]:
    """Whole sentences."""
    yield answer.reason
    for whose, tally in (("bad", answer.with_bad), ("good", answer.with_good)):
        if tally:
            yield f"With the {whose} run's inputs it showed in {tally.failed} of {count(tally.trials, 'trial')}."
    if answer.along:
        names = [f"{cause.kind} {cause.name}" for cause in answer.along]
        yield f"It could not be tried without these, which are not to blame: {some(names, 6)}."
    if answer.also:
        yield f"The bad run fails without it too, through {some(list(map(cause_words, answer.also)), 4)}."
    if answer.explains:
        yield f"It also explains {some(answer.explains, 5)}."
    yield from answer.notes
    searched = f"{count(answer.trials, 'trial')} among {count(answer.changed, 'changed input')}"
    yield f"This took {searched}, from {answer.good} to {answer.bad}."
