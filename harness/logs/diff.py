"""Reduce two logs to what changed."""

from collections.abc import Sequence
from pathlib import Path

from harness.logs.explain import explain
from harness.logs.findings import Finding


def diff_logs(old: Path | str, new: Path | str, *, ignore: Sequence[str] = ()) -> list[Finding]:
    """The findings, worst first. `ignore` holds regular expressions; a line that one matches is not compared."""
    before, after = explain(old), explain(new)
    if before.outcome == after.outcome:
        return []
    worse = after.outcome == "fail"
    return [Finding("outcome", "regression" if worse else "improvement", f"{before.outcome} -> {after.outcome}")]
