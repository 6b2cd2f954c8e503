"""The runs in a folder of logs: `<run>/run.json`, and the link `latest`."""

import fcntl
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import __version__
from harness.errors import HostError, InputError
from harness.recipe.port import PROJECT_CATEGORY, PROJECT_FOLDER
from harness.runs.run import RECORD, Run
from harness.store.files import write_atomic, write_json
from harness.store.records import PortRecord, RunRecord

LATEST = "latest"
RUN_ID = re.compile(r"\d{4}-\d\d-\d\d_\d\dh\d\dm\d\d\.\d{3}s")


def new_run(logs: Path) -> Path:
    """Make the folder of a new run. Names sort by time."""
    while True:
        now = time.time()
        folder = logs / (time.strftime("%Y-%m-%d_%Hh%Mm%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03}s")
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            if folder.exists():
                continue
            hint = "give --logs DIR, with a folder that can be written"
            raise HostError(f"cannot keep the run in {logs}: {error.strerror}", hint) from None
        hide_from_git(logs)
        return folder


def hide_from_git(logs: Path) -> None:
    """A project's runs ignore themselves, so that its .gitignore needs no line."""
    if logs.parent.name == PROJECT_FOLDER and not os.path.lexists(logs / ".gitignore"):
        write_atomic(logs / ".gitignore", b"*\n")


@contextmanager
def open_run(logs: Path, command: str) -> Iterator[Run]:
    """A new run. It is the latest from its start, so that a killed run leaves no older verdict in its place."""
    folder = new_run(logs)
    with held(folder):
        started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        record = RunRecord(outcome="interrupted", id=folder.name, command=command, started=started, harness=__version__)
        write_run(folder, record)
        mark_latest(folder)
        yield Run(folder, record)


@contextmanager
def held(folder: Path, *, alone: bool = False) -> Iterator[None]:
    """Say that a run's folder is in use, for as long as this process lives. `alone` raises BlockingIOError if it is."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def in_use(folder: Path) -> bool:
    with suppress(OSError):
        try:
            with held(folder, alone=True):
                return False
        except BlockingIOError:
            return True
    return False


def is_running(run: Run) -> bool:
    """Its record says `interrupted`, with no time, until it ends."""
    return run.record.outcome == "interrupted" and not run.record.seconds and in_use(run.folder)


def write_run(folder: Path, record: RunRecord) -> None:
    write_json(folder / RECORD, record)


def mark_latest(folder: Path) -> None:
    latest, link = folder.parent / LATEST, folder / f".{LATEST}"
    if latest.exists() and not latest.is_symlink():  # `cp -rL` and zip files leave a copy in the link's place
        latest.rename(latest.with_name(f"{LATEST}-before-{folder.name}"))
    link.symlink_to(folder.name)
    os.replace(link, latest)


def list_runs(logs: Path) -> list[Path]:
    """The folders of the kept runs, oldest first. One that was saved under a name has no place in that order."""
    return sorted(path.parent for path in logs.glob(f"[0-9]*/{RECORD}") if not path.parent.is_symlink())


def run_folders(logs: Path) -> list[Path]:
    """Newest first, with those whose record is gone."""
    named = (path for path in logs.glob("[0-9]*") if RUN_ID.fullmatch(path.name))
    return sorted({*list_runs(logs), *named}, reverse=True)


def kept_runs(logs: Path, before: str | None = None, damaged: list[str] | None = None) -> Iterator[Run]:
    """Newest first. One that cannot be read must not stop reports on the others; why not goes into `damaged`."""
    for folder in run_folders(logs):
        if before is None or folder.name < before:
            try:
                yield Run.read(folder)
            except InputError as error:
                if damaged is not None and RUN_ID.fullmatch(folder.name):
                    damaged.append(f"The run {folder.name} is ignored: {error.message}")


def run_before(run: Run) -> Run | None:
    """The latest complete run of any of the same ports: one that was asked for the same tests, if there is one.

    For a night, that is a night too, as when it was judged. It is never one in which --affected left tests out.
    """
    names, night = set(map(_identity, run.record.ports)), run.record.command == "nightly"
    fallback = None
    for other in kept_runs(run.folder.parent, before=run.id):
        if (
            other.is_yardstick
            and other.folder != run.folder
            and any(_identity(port) in names for port in other.record.ports)
        ):
            if other.asked == run.asked and (other.record.command == "nightly" or not night):
                return other
            fallback = fallback or other
    return fallback


def of_checkout(port: PortRecord) -> bool:
    """What --checkout builds is compared with its like, and never taken for the release's last run."""
    return port.checkout is not None and not port.origin.startswith(f"{PROJECT_CATEGORY}/")


def _identity(port: PortRecord) -> tuple[str, bool]:
    return port.name, of_checkout(port)


def run_at(name: str | Path, logs: Path | None) -> Path | None:
    """The folder of a run given as a folder, as its run.json, or as a name below `logs`."""
    given = Path(name)
    folders = (given.parent if given.name == RECORD else given, *([logs / name] if logs else []))
    return next((folder.resolve() for folder in folders if os.path.isfile(folder / RECORD)), None)


def locate_run(name: str | Path, logs: Path | None, tree: Path | None = None) -> Path | None:
    """As `find_run`, for a word that may be something else: None if it is another path, or no kind of name."""
    return run_at(name, logs) or (None if os.path.lexists(name) else _named(name, logs, tree))


def find_run(name: str | Path, logs: Path | None, tree: Path | None = None) -> Path:
    """A run's folder, also from a date, `previous`, `latest~2`, the start of an id, or a git ref of `tree`."""
    if folder := run_at(name, logs) or _named(name, logs, tree):
        return folder
    from harness.runs.lookup.names import no_such_run

    raise no_such_run(str(name), logs)


def _named(name: str | Path, logs: Path | None, tree: Path | None) -> Path | None:
    from harness.runs.lookup.names import named_run

    return named_run(str(name), logs, tree) if logs else None


def runs_below(folder: Path) -> list[Path]:
    """The folder if it is a run, else the runs nearest to its top, as a CI system unpacks them."""
    for depth in range(4):
        if found := {path.parent.resolve() for path in folder.glob("*/" * depth + RECORD)}:
            return sorted(found)
    return []
