"""What a runner is. A new one is a subclass, and a row in `__main__.RUNNERS` and in the host's `suites/runners.py`."""

import math
from abc import ABC, abstractmethod
from pathlib import Path

from .dialects import PROTOCOL, Dialect
from .messages import Plan, Result
from .process import capture

LIST_SECONDS = 300.0


class Runner(ABC):
    dialect: Dialect = PROTOCOL
    default_batch = 200
    by_exit = False  # whether the exit status of a silent process is its one test's result

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @abstractmethod
    def cases(self) -> list[str]: ...

    @abstractmethod
    def argv(self, names: list[str], scratch: Path) -> list[str]:
        """The command that runs these cases. `scratch` is an empty folder of its own."""

    def waves(self, names: list[str]) -> list[list[list[str]]]:
        """Batches of cases. Those of one wave may run side by side."""
        most = 1 if self.plan.alone else self.plan.batch or self.default_batch
        size = max(1, min(most, math.ceil(len(names) / self.plan.jobs)))
        return [[names[at : at + size] for at in range(0, len(names), size)]]

    def limit(self, names: list[str]) -> float:
        """How long the process may go without a result."""
        return self.plan.timeout

    def collect(self, names: list[str], env: dict[str, str]) -> list[Result]:
        """Results that the process left in files."""
        return []

    def capture(self, argv: list[str]) -> str:
        return capture(argv, self.plan.cwd, self.plan.env, max(self.plan.timeout, LIST_SECONDS))
