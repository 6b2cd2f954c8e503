"""Shows a run's progress, and tells the user how it went."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from harness.api.building import Interrupted
from harness.api.workspace import Workspace
from harness.cli import output
from harness.cli.context import workspace_of
from harness.recipe.tree import optional_tree
from harness.recipe.yaml_loader import shown
from harness.report import github
from harness.report.terminal.live import open_display
from harness.report.terminal.streams import silence
from harness.report.terminal.summary import summary_lines
from harness.runs.run import Run
from harness.store.records import RunRecord


def build_and_tell(args: argparse.Namespace, build: Callable[[Workspace], RunRecord]) -> int:
    with open_display() as display:
        workspace = workspace_of(args, display)
        try:
            record = build(workspace)
        except Interrupted as interrupted:
            record = interrupted.run
    tell_github(args, workspace, record)
    return conclude(args, workspace, record)


def tell_github(args: argparse.Namespace, workspace: Workspace, record: RunRecord) -> None:
    if github.active():
        run = Run(workspace.folder(record), record)
        output.tell(args, *github.folded_logs(run), *github.annotations(run, optional_tree(args.tree)))


def tell_summary(args: argparse.Namespace, workspace: Workspace, record: RunRecord, *more: str) -> None:
    lines = [*summary_lines(record, Path(shown(workspace.logs / record.id))), *more]
    try:
        output.tell(args, "\n".join(github.quoted(lines) if github.active() else lines))
    except BrokenPipeError:  # the exit status still tells how the run went
        silence(sys.stdout)


def conclude(args: argparse.Namespace, workspace: Workspace, record: RunRecord) -> int:
    tell_summary(args, workspace, record)
    if github.active():
        github.append_summary(workspace.summary(record))
    return output.conclude(args, record, record.exit_code)
