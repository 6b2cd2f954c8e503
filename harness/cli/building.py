"""Carry out a request to build, and tell the user how it went."""

import argparse
from pathlib import Path

from harness.cli import output
from harness.jail.jail import Jail
from harness.phases.run import Request, run_ports
from harness.recipe.yaml_loader import shown
from harness.report.junit import write_junit
from harness.report.live import open_display
from harness.report.results_csv import write_results
from harness.report.summary import summary_lines
from harness.store.records import RunRecord


def carry_out(args: argparse.Namespace, request: Request, jail: Jail) -> tuple[RunRecord, Path]:
    with open_display() as display:
        record, folder = run_ports(request, jail, display)
    write_exports(record, folder)
    return record, folder


def write_exports(record: RunRecord, folder: Path) -> None:
    write_junit(record, folder / "junit.xml")
    write_results(record, folder / "results.csv")


def conclude(args: argparse.Namespace, record: RunRecord, folder: Path) -> int:
    output.tell(args, "\n".join(summary_lines(record, Path(shown(folder)))))
    return output.conclude(args, record, record.exit_code)
