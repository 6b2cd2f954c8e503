"""The command runner: a script, which gets the names of its cases as arguments."""

import glob
import os
import re
import string
from dataclasses import replace
from pathlib import Path

from ..protocol.tests import Listed, Plan, Result
from .base import Runner
from .dialects import HARNESS_LINES, Dialect
from .junit import read_junit


class Command(Runner):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.by_exit = not plan.result and not plan.junit and (plan.batch or 1) == 1
        self.side_by_side = not plan.junit or "HARNESS_JUNIT" in plan.junit  # else all write the same files
        self.dialect = replace(HARNESS_LINES, in_files=True) if plan.junit else HARNESS_LINES
        if plan.result:
            self.dialect = Dialect(
                start=re.compile(plan.start) if plan.start else None,
                result=re.compile(plan.result),
                statuses=plan.statuses,
                in_turn=not plan.start and not plan.list_script,  # listed cases can run alone, which is surer
            )

    def cases(self) -> Listed:
        lines = [line.removeprefix("\ufeff").strip() for line in self.capture(["sh", "-ec", self.plan.list_script])]
        return Listed(tuple(filter(None, lines)))

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        for stale in self._junit_files(scratch):
            stale.unlink()
        return ["sh", "-c" if self.plan.past_failures else "-ec", self.plan.script, self.plan.suite, *names]

    def limit(self, names: list[str]) -> float:
        return self.plan.timeout * (max(1, len(names)) if self.plan.junit else 1)

    def collect(self, names: list[str], scratch: Path) -> list[Result]:
        return [result for path in self._junit_files(scratch) for result in read_junit(path, set(names))]

    def _junit_files(self, scratch: Path) -> list[Path]:
        if not self.plan.junit:
            return []
        pattern = string.Template(self.plan.junit).safe_substitute(self.variables(scratch))
        paths = glob.glob(os.path.join(glob.escape(self.plan.cwd), pattern), recursive=True)
        return [Path(path) for path in sorted(paths) if os.path.isfile(path)]
