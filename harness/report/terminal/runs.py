"""The list of runs, for the terminal."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from harness.runs.lookup.listing import KeptRun
from harness.runs.wording import duration, first_line, visible
from harness.text import some

_TITLES = ("NAME", "STARTED", "ID", "COMMAND", "VERDICT", "COMMIT", "TOOK", "RED")


def _cells(run: KeptRun) -> list[str]:
    cells = (
        run.name,
        run.started and f"{datetime.fromisoformat(run.started).astimezone():%a %Y-%m-%d %H:%M}",
        run.id,
        f"{run.command} --affected" if run.unaffected else run.command,
        run.verdict,
        run.commit and run.commit[:8],
        None if run.seconds is None else duration(run.seconds),
    )
    problem = (run.problem or "").removeprefix(f"{run.folder}/")
    last = "; ".join(filter(None, (some(run.red), first_line(problem))))
    return [visible(cell).replace("\n", "\\n") for cell in (*(cell or "-" for cell in cells), last)]


def run_lines(runs: Sequence[KeptRun]) -> Iterator[str]:
    rows = [_TITLES, *map(_cells, runs)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
