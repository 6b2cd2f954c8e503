"""`--previous`: brings the last night of another machine into this tree's logs."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit, urlunsplit

from harness.credentials import without_credentials
from harness.errors import HarnessError, InputError, PortError, as_harness_error
from harness.runs.catalog import locate_run, runs_below
from harness.runs.nights import history
from harness.runs.nights.news import NEWS, News, read_news
from harness.runs.run import RECORD, Run
from harness.store.files import inside

_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2", ".tar.zst")


class Adopted(NamedTuple):
    newest: Run | None = None
    lack: str | None = None  # why there is none
    news: News | None = None  # which may be that of a night that broke off
    chosen: bool = False  # the user named this one among the kept runs


def earlier_night(source: str, logs: Path, tree: Path | None) -> Adopted:
    """The kept run that `source` names, such as `tuesday`, or else what is adopted from there."""
    try:
        if os.path.lexists(source) or not (folder := locate_run(source, logs, tree)):
            return adopt(source, logs)
        run = Run.read(folder)
    except InputError as error:
        return Adopted(lack=error.message)
    if not run.complete:
        return Adopted(lack=f"{source} is the run {run.id}, which is not complete")
    if run.record.partial:
        return Adopted(lack=f"{source} is the run {run.id}, in which --affected left tests out")
    return Adopted(run, chosen=True)


def adopt(source: str, logs: Path) -> Adopted:
    """Copy the complete runs at a path or a URL."""
    try:
        logs.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=logs, prefix=".previous-") as scratch:
            folders = runs_below(top := _local(source, Path(scratch)))
            runs, news = [Run.read(folder) for folder in folders], read_news([top, *folders], [])
            adopted = [_copy(run, logs, Path(scratch)) for run in runs if run.is_yardstick]
        if adopted:
            return Adopted(Run.read(max(adopted)), news=news)
    except (HarnessError, OSError) as error:
        return Adopted(lack=as_harness_error(error).message)
    return Adopted(lack=f"{without_credentials(source)} holds no complete run", news=news)


def _copy(run: Run, logs: Path, scratch: Path) -> Path:
    name = run.id if run.id[:1].isdigit() and run.id.isprintable() and "/" not in run.id else "0-previous"
    if not (logs / name).exists():
        partial = scratch / ".partial"
        history.copy_run(run, partial)
        if kept := run.file(history.HISTORY):
            shutil.copyfile(kept, partial / history.HISTORY)
        for streak in history.usable_history(run, []).failing.values():
            if (good := history.last_good(run, streak)) and (home := inside(partial, str(streak.last_good))):
                history.copy_run(good, home)
        partial.rename(logs / name)
    return logs / name


def _local(source: str, scratch: Path) -> Path:
    from harness.sources.download import download
    from harness.sources.unpack import unpack

    is_url = source.startswith(("http://", "https://", "file://"))
    path = Path(urlsplit(source).path if is_url else source)
    if is_url and not path.name.endswith(_ARCHIVES):
        return _download_run(source, scratch / "run")
    if is_url:
        download(source, path := scratch / "archive", lambda *_: None)
    if not path.exists():
        raise InputError(f"{source} does not exist")
    if path.is_dir() or path.name == RECORD:
        return path if path.is_dir() else path.parent
    (scratch / "unpacked").mkdir()
    return unpack(path, without_credentials(source), scratch / "unpacked")


def _download_run(url: str, folder: Path) -> Path:
    from harness.sources.download import download

    parts = urlsplit(url)

    def get(name: str) -> None:
        if target := inside(folder, name):
            target.parent.mkdir(parents=True, exist_ok=True)
            address = f"{parts.path.removesuffix(RECORD).rstrip('/')}/{quote(name)}"
            try:
                download(urlunsplit(parts._replace(path=address)), target, lambda *_: None)
            except HarnessError:
                target.unlink(missing_ok=True)
                raise

    def get_run(prefix: str) -> Run:
        get(prefix + RECORD)
        run = Run.read(inside(folder, prefix or ".") or folder)
        for name in (*history.port_files(run), *([] if prefix else [history.HISTORY, NEWS])):
            with suppress(PortError):  # the comparison says what it lacks
                get(prefix + name)
        return run

    for streak in history.usable_history(get_run(""), []).failing.values():
        with suppress(PortError, InputError):
            _ = streak.last_good and get_run(f"{streak.last_good}/")
    return folder
