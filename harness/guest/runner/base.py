"""What a runner is. A new one is a subclass in a file of its own, and a row in `table.py`."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar, cast

from ..protocol.tests import Listed, Plan, Result
from ..protocol.wire import emit
from ..protocol.witness import VulkanSought
from .channel import Channel
from .dialects import Dialect
from .process import capture

LIST_SECONDS = 300.0
T = TypeVar("T")


class Runner(ABC):
    dialect = Dialect()  # how to read its text; events on the channel need none
    failure_codes: Collection[int] = ()  # the exit statuses that say only that a test failed; else the recipe says
    by_exit = False  # whether the exit status of a silent process is its one test's result
    side_by_side = True  # whether several of its processes may run at once
    alone = False  # whether a process takes only one test
    start_seconds = 0.0  # the least that its tool may take to start the first test
    chatter: re.Pattern[str] | None = None  # lines of its tool that are no output of a test, or differ from run to run

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._known: dict[str, object] = {}
        self._lock = threading.RLock()

    def once(self, find: Callable[[], T]) -> T:
        """What a method finds, kept for all the batches, though each may have a copy of the runner."""
        with self._lock:
            if find.__name__ not in self._known:
                self._known[find.__name__] = find()
            return cast(T, self._known[find.__name__])

    @abstractmethod
    def cases(self) -> Listed: ...

    @abstractmethod
    def argv(self, names: list[str], scratch: Path) -> list[str]:
        """The command that runs these cases. `scratch` is an empty folder of its own."""

    def limit(self, names: list[str]) -> float:
        """How long the process may go without a start or a result."""
        return self.plan.timeout

    def rival_limit(self, name: str) -> float | None:
        """The seconds after which its tool kills this test."""
        return None

    def dialect_for(self, names: list[str]) -> Dialect:
        return self.dialect

    def own_stack(self, scratch: Path) -> str:
        """Where a process that hangs is, in the terms of its language."""
        return ""

    def explains(self, code: int | None, results: list[Result]) -> bool:
        """Whether an exit status that is not 0 says no more than these results, none of which is a failure."""
        return False

    def collect(self, names: list[str], scratch: Path) -> list[Result]:
        """Results that the process left in files."""
        return []

    def variables(self, scratch: Path) -> dict[str, str]:
        """Those of the process that has this scratch folder."""
        artifacts = f"{self.plan.artifacts}/{scratch.name}"
        return {**self.plan.env, "HARNESS_ARTIFACTS": artifacts, "HARNESS_JUNIT": f"{scratch}/junit.xml"}

    def capture(self, argv: list[str], env: dict[str, str] | None = None, *, counts: bool = False) -> list[str]:
        """The lines that a command prints."""
        plan, lines = self.plan, list[str]()
        channel = Channel([VulkanSought], emit, lines.append)
        seconds = max(plan.timeout, LIST_SECONDS)
        channel(capture([*plan.wrapper, *argv], plan.cwd, env or plan.env, seconds, counts=counts))
        channel.close()
        return lines
