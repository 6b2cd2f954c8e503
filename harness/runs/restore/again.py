"""Asks for one port of a stored run again, with that run's files, packages, options and checks."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.jail.drivers import DRIVERS
from harness.jail.jail import Jail
from harness.phases.plan import Settings, with_limits
from harness.runs.matrix import check_trusted, in_configuration
from harness.runs.request import Request, load_request
from harness.runs.restore.checking import checking_of
from harness.runs.restore.checkout import restore_checkouts
from harness.runs.restore.run import copy_run_tree
from harness.runs.run import Run
from harness.store.records import PortRecord
from harness.suites.session import Selection


def selection_of(run: Run) -> Selection:
    """Which tests the run was asked for, and how."""
    record = run.record
    return replace(
        checking_of(run),
        drivers=tuple(name for name in record.drivers if name in DRIVERS),
        keywords=record.keywords,
        full=record.full,
        validate=record.validate,
        shard=record.shard,
    )


def check_repeatable(driver: str | None) -> None:
    if driver and driver not in DRIVERS:
        message = f'the driver "{driver}" came from --driver-file, and a run does not keep such a driver'
        raise InputError(message, f"repeat the run with one of {', '.join(DRIVERS)}")


def request_again(
    run: Run,
    port: PortRecord,
    scratch: Path,
    jail: Jail,
    *,
    tests: Sequence[str],
    driver: str | None,
    tree: Path | None = None,
) -> Request:
    """`tests` are whole names, as in suite/name, and no earlier result of theirs stands.

    The new run goes into `scratch`, which must be empty and last as long as the request. `tree` is the user's own, if
    there is one: a checkout's commit is looked for around it.
    """
    check_trusted(port.configuration, jail)
    check_repeatable(driver)
    selection = replace(selection_of(run), keywords=tuple(tests), drivers=(driver,) if driver else (), shard=None)
    settings = Settings(selection=selection, retest=True, jobs=len(os.sched_getaffinity(0)))
    settings = in_configuration(with_limits(settings, run.record.limits), port.configuration)
    copy = copy_run_tree(run, scratch / "tree")
    recorded = {each.origin: each.options for each in run.record.ports if each.configuration == port.configuration}
    request = load_request(copy, [port.origin], settings, None, bool(port.key), tree or copy, recorded)
    near = [folder for folder in (tree, Path.cwd(), run.folder) if folder]
    return replace(restore_checkouts(request, near, as_written=True), command="test", logs=scratch / "logs")
