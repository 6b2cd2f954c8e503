"""What host and guest exchange: a plan goes in, and a JSON line comes out for each event."""

from dataclasses import dataclass, field
from typing import Literal

Status = Literal["Pass", "Skip", "Warn", "ExpectedFail", "Fail", "Crash", "Timeout", "Missing"]
FAILED = ("Fail", "Crash", "Timeout", "Missing")


class SuiteError(Exception):
    """The suite as a whole cannot run."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    action: Literal["list", "run"]
    suite: str
    runner: str
    cwd: str
    env: dict[str, str]
    timeout: float
    artifacts: str  # each process gets a folder below this one
    jobs: int = 1
    names: list[str] | None = None  # None where the suite cannot list its cases
    alone: bool = False  # a process for each case
    script: str = ""
    list_script: str = ""
    batch: int | None = None
    start: str | None = None
    result: str | None = None
    statuses: dict[str, Status] = field(default_factory=dict)
    junit: str | None = None
    args: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Use:
    """Submitted dispatches of one module."""

    count: int
    sha256: str
    body: str
    device: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Result:
    name: str
    status: Status
    seconds: float = 0.0
    reason: str = ""  # the runner's own words
    output: str = ""
    marked: bool = True  # else `uses` are those of the whole process
    uses: tuple[Use, ...] = ()
    loaded: bool = False  # the process made a Vulkan instance
    validated: bool = False  # and each had the validation layer
    validation: tuple[str, ...] = ()  # that layer's errors
    artifacts: str = ""  # the process's folder, relative to the plan's


@dataclass(frozen=True)
class Event:
    names: list[str] | None = None
    result: Result | None = None
    done: str | None = None  # a case has ended; its result follows when its process has
    note: str | None = None
    error: str | None = None
