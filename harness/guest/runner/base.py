"""What a runner is. A new one is a subclass in a file of its own, and a row in `table.py`."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path

from ..protocol.tests import Listed, Plan, Result
from ..protocol.wire import emit
from ..protocol.witness import VulkanSought
from .channel import Channel
from .dialects import Dialect
from .process import capture

LIST_SECONDS = 300.0


class Runner(ABC):
    dialect = Dialect()  # how to read its text; events on the channel need none
    failure_codes: Collection[int] = ()  # the exit statuses that say only that a test failed; else the recipe says
    by_exit = False  # whether the exit status of a silent process is its one test's result
    side_by_side = True  # whether several of its processes may run at once

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @abstractmethod
    def cases(self) -> Listed: ...

    @abstractmethod
    def argv(self, names: list[str], scratch: Path) -> list[str]:
        """The command that runs these cases. `scratch` is an empty folder of its own."""

    def limit(self, names: list[str]) -> float:
        """How long the process may go without a start or a result."""
        return self.plan.timeout

    def collect(self, names: list[str], scratch: Path) -> list[Result]:
        """Results that the process left in files."""
        return []

    def variables(self, scratch: Path) -> dict[str, str]:
        """Those of the process that has this scratch folder."""
        artifacts = f"{self.plan.artifacts}/{scratch.name}"
        return {**self.plan.env, "HARNESS_ARTIFACTS": artifacts, "HARNESS_JUNIT": f"{scratch}/junit.xml"}

    def capture(self, argv: list[str], env: dict[str, str] | None = None) -> list[str]:
        """The lines that a command prints."""
        plan, lines = self.plan, list[str]()
        channel = Channel([VulkanSought], emit, lines.append)
        channel(capture([*plan.wrapper, *argv], plan.cwd, env or plan.env, max(plan.timeout, LIST_SECONDS)))
        channel.close()
        return lines
