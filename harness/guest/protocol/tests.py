"""Listing and running tests. The host sends a `Plan` to `guest.runner`, which hears from each test on its channel."""

import os
from dataclasses import dataclass, field
from typing import Literal

from .checks import Seen
from .pictures import Shown
from .wire import line_of
from .witness import Misuse, Reach, Stage, Use

Status = Literal["Pass", "Skip", "Warn", "ExpectedFail", "Fail", "Crash", "Timeout", "Missing"]
FAILED = ("Fail", "Crash", "Timeout", "Missing")
CHANNEL = "HARNESS_CHANNEL"  # the variable that names a test process's channel


@dataclass(frozen=True)
class Batch:
    """The tests that one process is given; none where the suite cannot list them."""

    names: tuple[str, ...] = ()
    linked: bool = False  # they need each other, so they are never parted, and nothing runs beside them
    env: tuple[tuple[str, str], ...] = ()  # variables for this batch alone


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
    turns: str = ""  # a file whose length is the number of queued batches that may have begun; else `jobs` run at once
    batches: tuple[Batch, ...] = ()
    # The batches run again, and are numbered on, for as long as they leave no trace in the tree or a temporary folder.
    times: int = 1
    proof: Literal["test", "process", "none"] = "none"  # whose uses of Vulkan a result must carry
    wrapper: tuple[str, ...] = ()  # words before each command
    script: str = ""
    past_failures: bool = False  # the script goes on after a command that fails
    failure_codes: tuple[int, ...] = ()
    list_script: str = ""
    batch: int | None = None
    start: str | None = None
    result: str | None = None
    statuses: dict[str, Status] = field(default_factory=dict)
    junit: str | None = None
    args: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    display: str | None = None


@dataclass(frozen=True)
class Listed:
    names: tuple[str, ...]
    linked: tuple[str, ...] = ()  # those of them that belong in one linked batch


@dataclass(frozen=True, kw_only=True)
class Result:
    name: str
    status: Status
    seconds: float = 0.0
    reason: str = ""  # the runner's own words
    output: str = ""
    of_process: bool = False  # it is no test's, but a fault of the process or of its report
    marked: bool = True  # else `uses` and `misuses` are those of the whole process
    uses: tuple[Use, ...] = ()
    reach: Reach = field(default_factory=Reach)
    last: tuple[Stage, ...] = ()  # of the last work that was submitted
    misuses: tuple[Misuse, ...] = ()
    seen: Seen = field(default_factory=Seen)
    pictures: tuple[Shown, ...] = ()
    entered: tuple[int, ...] = ()  # the numbers of its entries in the recorder's journal
    backtrace: str = ""  # of the process, where it crashed or hung in this test
    snapshots: tuple[str, ...] = ()  # the files of stacks from which the host makes `backtrace`
    ran_outside: tuple[Stage, ...] = ()  # what its process ran during no test
    misuses_outside: tuple[Misuse, ...] = ()  # of a result whose only fault they are
    seen_outside: Seen = field(default_factory=Seen)  # what the checks found in its process, during no test
    layers: tuple[str, ...] = ()  # those of the checks that were active in the process
    loaded: bool = False  # the process made a Vulkan instance
    validated: bool = False  # and each had the validation layer
    exit_code: int | None = 0  # of the process; None if it ran out of time
    artifacts: str = ""  # the process's folder, relative to the plan's
    batch: int = 0  # its place among the plan's


@dataclass(frozen=True)
class Progress:
    """A test has ended. Its result follows when its batch has."""

    name: str
    status: Status = "Pass"


@dataclass(frozen=True)
class Queued:
    """So many more batches wait for their turns."""

    batches: int


@dataclass(frozen=True)
class Ran:
    """A batch has ended."""

    batch: int  # its place among the plan's
    seconds: float
    queued: bool


@dataclass(frozen=True)
class Started:
    """On the channel: what follows belongs to this test."""

    name: str


@dataclass(frozen=True)
class Ended:
    """On the channel: the test's own verdict."""

    name: str
    status: Status
    message: str = ""


def tell(event: object) -> None:
    """Write to the channel, past any capture of the standard streams. One write keeps the event whole."""
    channel = os.open(os.environ[CHANNEL], os.O_WRONLY | os.O_APPEND | os.O_NOCTTY)
    with open(channel, "wb") as file:
        file.write(line_of(event).encode())
