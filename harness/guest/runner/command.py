"""The command runner: a script, which gets the names of its cases as arguments."""

import glob
import os
import re
import string
from pathlib import Path

from .base import Runner
from .dialects import Dialect
from .junit import read_junit
from .messages import Plan, Result


class Command(Runner):
    default_batch = 1

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.by_exit = not plan.result and not plan.junit and (plan.batch or 1) == 1
        if plan.result:
            self.dialect = Dialect(
                re.compile(plan.start) if plan.start else None, re.compile(plan.result), plan.statuses
            )
        self._shared_junit = bool(plan.junit and "HARNESS_JUNIT" not in plan.junit)

    def cases(self) -> list[str]:
        lines = self.capture(["sh", "-ec", self.plan.list_script]).split("\n")
        return [line.strip() for line in lines if line.strip()]

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        for stale in self._junit_files(self.plan.env) if self._shared_junit else ():
            stale.unlink()
        return ["sh", "-ec", self.plan.script, self.plan.suite, *names]

    def waves(self, names: list[str]) -> list[list[list[str]]]:
        (batches,) = super().waves(names)
        return [[batch] for batch in batches] if self._shared_junit else [batches]

    def limit(self, names: list[str]) -> float:
        return self.plan.timeout * (max(1, len(names)) if self.plan.junit else 1)

    def collect(self, names: list[str], env: dict[str, str]) -> list[Result]:
        return [result for path in self._junit_files(env) for result in read_junit(path, set(names))]

    def _junit_files(self, env: dict[str, str]) -> list[Path]:
        if not self.plan.junit:
            return []
        pattern = os.path.join(glob.escape(self.plan.cwd), string.Template(self.plan.junit).safe_substitute(env))
        return [Path(path) for path in sorted(glob.glob(pattern, recursive=True)) if os.path.isfile(path)]
