"""Carry out a request to build, and tell the user how it went."""

import argparse
from pathlib import Path

from harness.cli import output
from harness.errors import InputError
from harness.jail.jail import Jail
from harness.phases.plan import Observer
from harness.recipe.yaml_loader import shown
from harness.report import github
from harness.report.junit import write_junit
from harness.report.results_csv import write_results
from harness.report.terminal.live import open_display
from harness.report.terminal.summary import summary_lines
from harness.runs.execute import Request, run_ports
from harness.runs.run import Run, run_before
from harness.store.records import RunRecord


def carry_out(args: argparse.Namespace, request: Request, jail: Jail) -> tuple[RunRecord, Path]:
    with open_display() as display:
        clustered = getattr(args, "scheduler", None)
        record, folder = _on_cluster(args, request, jail, display) if clustered else run_ports(request, jail, display)
    write_exports(record, folder)
    if github.active():
        notes = (line for port in record.ports for line in github.failure_annotations(port, request.ports[port.origin]))
        output.tell(args, *github.folded_logs(Run(folder, record)), *notes)
    return record, folder


def _on_cluster(args: argparse.Namespace, request: Request, jail: Jail, display: Observer) -> tuple[RunRecord, Path]:
    from harness.runs.schedule.cluster import Site, connect

    if not jail.cache.shared or not jail.cache.shared.writable:
        raise InputError("--scheduler needs a shared cache that the workers can write", "give --shared-cache")
    settings = request.settings
    unfit = (
        settings.selection.update_baseline,
        settings.selection.driver_files,
        not settings.cache,
        args.engine == "none",
    )
    for flag, given in zip(("--update-baseline", "--driver-file", "--no-cache", "--engine none"), unfit, strict=True):
        if given:
            raise InputError(f"{flag} does not work on a cluster", "leave out --scheduler")
    url = args.shared_cache if "://" in args.shared_cache else str(Path(args.shared_cache).resolve())
    with connect(args.scheduler, Site(url, args.engine, args.base_image)) as cluster:
        return run_ports(request, jail, display, builder=cluster.build, slots=2 * cluster.workers)


def write_exports(record: RunRecord, folder: Path) -> None:
    write_junit(record, folder / "junit.xml")
    write_results(record, folder / "results.csv")


def tell_summary(args: argparse.Namespace, record: RunRecord, folder: Path, *more: str) -> None:
    lines = [*summary_lines(record, Path(shown(folder))), *more]
    output.tell(args, "\n".join(github.quoted(lines) if github.active() else lines))


def conclude(args: argparse.Namespace, record: RunRecord, folder: Path) -> int:
    tell_summary(args, record, folder)
    if github.active():
        from harness.report.markdown.summary import summary_markdown
        from harness.runs.compare.runs import diff_runs
        from harness.runs.nights.history import History

        run = Run(folder, record)
        previous = run_before(run, folder.parent)
        diff = diff_runs(previous, run) if previous else None
        github.append_summary(summary_markdown(run, previous, diff, History(), {}))
    return output.conclude(args, record, record.exit_code)
