"""Compare two folders of logs."""

from collections.abc import Sequence
from pathlib import Path

from harness.logs.diff import diff_logs
from harness.logs.findings import Finding


def diff_folders(old: Path, new: Path, *, ignore: Sequence[str] = ()) -> list[Finding]:
    shared = [log.name for log in sorted(new.glob("*.log")) if (old / log.name).exists()]
    return [found for name in shared for found in diff_logs(old / name, new / name, ignore=ignore)]
