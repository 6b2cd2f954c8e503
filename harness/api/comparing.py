"""Compares two logs, two runs or two folders of logs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.api.arguments import checked
from harness.errors import InputError
from harness.logs.diff import diff_logs
from harness.logs.findings import Diff, judge, parse_fail_on
from harness.runs.catalog import locate_run
from harness.runs.compare.ignore import ignore_patterns
from harness.runs.run import Run


class Comparison(NamedTuple):
    """Which lines are left out, and which kinds of finding are regressions."""

    ignore: list[str]
    fail_on: frozenset[str]

    @classmethod
    def of(cls, tree: Path | None, ignore: Sequence[str], fail_on: Sequence[str]) -> "Comparison":
        ignore, fail_on = checked("ignore", ignore, list[str]), checked("fail_on", fail_on, list[str])
        return cls(ignore_patterns(tree, ignore), parse_fail_on(fail_on or ["default"]))

    def runs(self, old: Run, new: Run) -> Diff:
        from harness.runs.compare.runs import diff_runs

        return diff_runs(old, new, ignore=self.ignore, fail_on=self.fail_on)

    def anything(self, old: str, new: str, logs: Path | None) -> Diff:
        runs = [locate_run(word, logs) for word in (old, new)]
        if runs[0] and runs[1]:
            return self.runs(Run.read(runs[0]), Run.read(runs[1]))
        first, second = (
            run or (Path(word) if os.path.isdir(word) else None) for run, word in zip(runs, (old, new), strict=True)
        )
        if first and second:
            from harness.logs.folders import diff_folders

            return judge(diff_folders(first, second, ignore=self.ignore), self.fail_on)
        if first or second:
            word, other = new if first else old, "run" if any(runs) else "folder"
            problem = (
                f"is a log, and the other is a {other}" if "://" in word or os.path.exists(word) else "does not exist"
            )
            raise InputError(f"{word}: {problem}", "give two logs, two runs or two folders of logs")
        if old == new == "-":
            raise InputError("only one of the logs can come from standard input")
        return judge(diff_logs(old, new, ignore=self.ignore), self.fail_on)
