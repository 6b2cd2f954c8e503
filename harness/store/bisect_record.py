"""What a bisection found: the document of `bisect --json`, and a night's bisect.json."""

from typing import Literal

from harness.store.records import Record

BISECT_FORMAT = 1

CauseKind = Literal["package", "driver", "patch", "option", "recipe", "source", "port", "tests"]
Ending = Literal["found", "not-reproducible", "ambiguous"]


class Cause(Record, frozen=True, kw_only=True):
    """A changed input. `old` is empty for one that was added, and `new` for one that was removed."""

    kind: CauseKind
    name: str
    old: str
    new: str
    detail: str = ""  # a commit's subject, a source's binary packages, or what changed in a needed port
    files: tuple[str, ...] = ()  # those that a commit touched


class Symptom(Record, frozen=True, kw_only=True):
    """What the bad run shows, and the good one does not."""

    kind: Literal["phase", "test", "finding", "bytes"]
    port: str
    subject: str  # the phase, the test as the log names it, or the file of the package
    what: str  # a test's status, a finding's check, or why the phase failed


class Tally(Record, frozen=True, kw_only=True):
    """Trials of one set of inputs."""

    failed: int
    trials: int


class Answer(Record, frozen=True, kw_only=True):
    """The search for the cause of one symptom."""

    symptom: Symptom
    good: str  # the id of the run without it
    bad: str
    outcome: Ending
    reason: str  # in sentences: the evidence for a cause, or why there is none
    changed: int = 0  # the inputs among which it searched
    trials: int = 0
    cause: tuple[Cause, ...] = ()  # all that are needed together; if the outcome is ambiguous, the candidates
    along: tuple[Cause, ...] = ()  # no cause, but the cause cannot be installed or built without them
    also: tuple[Cause, ...] = ()  # other changes that bring it in, so that the bad run fails without the cause too
    explains: tuple[str, ...] = ()  # the port's other failed tests that the cause alone makes fail
    flaky: bool = False  # the same inputs gave different results
    with_good: Tally | None = None  # of a flaky one: how it fared with each run's inputs
    with_bad: Tally | None = None
    finished: bool = True  # false if the time ran out
    log: str | None = None  # of the trial that shows the cause, on the machine that searched
    notes: tuple[str, ...] = ()


class Bisection(Record, frozen=True, kw_only=True):
    """`outcome` and `cause` are those of the first answer, and answers with a cause come first."""

    format: int = BISECT_FORMAT
    outcome: Ending
    trials: int
    cause: tuple[Cause, ...]
    answers: tuple[Answer, ...]
    left: tuple[str, ...] = ()  # in sentences: the failures that were not searched, and why not

    @classmethod
    def of(cls, answers: list[Answer], left: list[str]) -> "Bisection":
        ordered = sorted(answers, key=lambda answer: ("found", "ambiguous", "not-reproducible").index(answer.outcome))
        return cls(
            outcome=ordered[0].outcome if ordered else "ambiguous",
            trials=sum(answer.trials for answer in answers),
            cause=ordered[0].cause if ordered else (),
            answers=tuple(ordered),
            left=tuple(left),
        )

    @property
    def exit_code(self) -> int:
        return int(self.outcome != "found")
