"""What `harness shrink` answers. Its folder keeps the same as shrink.json."""

from typing import Literal

from msgspec import field

from harness.store.records import Record

SHRINK_FORMAT = 1
SHRINK_SECONDS = 60.0  # the default time limit
# The fields of `Sizes`, in words.
MEASURES = {
    "workgroups": "workgroups",
    "invocations": "invocations",
    "bytes": "bytes of buffers and images",
    "nonzero": "inputs that are not zero",
    "instructions": "instructions",
}

Outcome = Literal[
    "found",
    "not-reproducible",  # the test does not fail again, or its crash does not happen in the dispatch alone
    "no-dispatch",
    "no-good-side",
    "no-difference",
    "unconfirmed",  # a case was written, and did not do what it should when it was built
    "interrupted",
]


class SideRecord(Record, frozen=True, kw_only=True):
    run: str
    driver: str
    device: str = ""
    version: str = ""


class WrongElement(Record, frozen=True, kw_only=True):
    """The worst one of the final case. Its values are text, since JSON has no NaN."""

    name: str  # of its buffer or image
    index: tuple[int, ...]
    got: str
    expected: str
    tolerance: str


class Sizes(Record, frozen=True, kw_only=True):
    workgroups: int
    invocations: int
    bytes: int  # of buffers and images
    nonzero: int  # of their elements
    instructions: int


class Shrunk(Record, frozen=True, kw_only=True):
    format: int = SHRINK_FORMAT
    outcome: Outcome
    message: str = ""
    hint: str | None = None
    port: str
    test: str
    bad: SideRecord
    good: SideRecord | None = None
    compared: Literal["drivers", "builds"] | None = None  # None for a crash or a hang
    dispatches: int = 0  # of the test, on the bad side
    dispatch: int | None = None  # the one that goes wrong, counted from 1
    shaders: tuple[str, ...] = ()  # its source, if that is known; several where they compile to one module
    symptom: Literal["differs", "crashes", "hangs"] | None = None
    wrong: WrongElement | None = None
    before: Sizes | None = None
    after: Sizes | None = None
    steps_tried: int = 0
    steps_kept: int = 0
    steps_refused: dict[str, int] = field(default_factory=dict)  # for a new finding, by its check
    complete: bool = False  # no step was left untried for lack of time
    findings: tuple[str, ...] = ()  # of the checks in the original dispatch
    folder: str | None = None
    command: str | None = None  # builds the case, from its folder
    files: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each that was written
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
