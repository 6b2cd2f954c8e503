"""Carries out a request to build, here or on a cluster, and writes what CI systems read."""

from pathlib import Path

from harness.errors import InputError
from harness.jail.head_start import Expected
from harness.jail.jail import Jail
from harness.phases.plan import Settings
from harness.phases.progress import Observer
from harness.report.junit import write_junit
from harness.report.results_csv import write_results
from harness.report.sarif import write_sarif
from harness.runs.environment import Environment
from harness.runs.execute import run_ports
from harness.runs.jails import jail_for
from harness.runs.matrix import configurations
from harness.runs.request import Request
from harness.runs.run import Run
from harness.store.records import RunRecord


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a run. `run` is the record that it left."""

    def __init__(self, run: RunRecord) -> None:
        super().__init__()
        self.run = run


def carry_out(
    request: Request,
    jail: Jail,
    environment: Environment,
    observer: Observer,
    scheduler: str | None,
    opened: Run | None = None,
) -> Run:
    if scheduler is None:
        _expect_packages(request, jail)
        run = run_ports(request, jail, observer, opened=opened)
    else:
        from harness.runs.schedule.cluster import connect

        with connect(scheduler, for_workers(request.settings, jail, environment)) as cluster:
            run = run_ports(request, jail, observer, builder=cluster.build, slots=2 * cluster.workers, opened=opened)
    write_exports(run, request.tree)
    return run


def _expect_packages(request: Request, jail: Jail) -> None:
    own = jail_for(jail, configurations(request.settings)[0].name)

    def expected() -> Expected:
        from harness.runs.expected import expected_packages

        return expected_packages(request, own)

    own.base.expected = expected


def write_exports(run: Run, tree: Path | None = None) -> None:
    write_junit(run.record, run.folder / "junit.xml")
    write_results(run.record, run.folder / "results.csv")
    write_sarif(run, tree, run.folder / "findings.sarif")
    if run.record.line_coverage or any(port.lines for port in run.record.ports):
        from harness.report.line_coverage import write_line_coverage

        write_line_coverage(run)


def for_workers(settings: Settings, jail: Jail, environment: Environment) -> Environment:
    shared = environment.shared_cache
    unfit = {
        "--update-baseline": settings.selection.update_baseline,
        "--driver-file": settings.selection.driver_files,
        "--no-cache": not settings.cache,
        "--engine none": environment.engine == "none",
    }
    for flag in (flag for flag, given in unfit.items() if given):
        raise InputError(f"{flag} does not work on a cluster", "leave out --scheduler")
    if not shared or not jail.cache.shared or not jail.cache.shared.writable:
        raise InputError(
            "--scheduler needs a shared cache that the workers can write",
            "give --shared-cache, and make its signing key with `harness keys`",
        )
    return Environment(
        engine=environment.engine,
        base_image=environment.base_image,
        offline=environment.offline,
        shared_cache=shared if "://" in shared else str(Path(shared).resolve()),
    )
