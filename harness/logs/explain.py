"""Read one log into its facts."""

from pathlib import Path

from harness.logs.model import Cause, Explanation


def explain(source: Path | str) -> Explanation:
    lines = Path(source).read_text(errors="replace").split("\n")
    failed = any(line.startswith("FAILED ") for line in lines)
    errors = (Cause("error", None, n, s, (s,)) for n, s in enumerate(lines, 1) if "error:" in s.lower())
    cause = next(errors, None) if failed else None
    return Explanation(dialect="dsynth", outcome="fail" if failed else "pass", cause=cause)
