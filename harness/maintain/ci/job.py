"""A CI job's folder, and the command that it runs there."""

import os
import subprocess
import sys
import tarfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from harness.errors import InputError
from harness.recipe.tree import is_project, optional_tree
from harness.report.github import TOLD_LATER
from harness.report.junit import write_junit
from harness.runs.catalog import LATEST, locate_run, open_run, write_run
from harness.runs.nights.news import NEWS
from harness.runs.nights.previous import adopt
from harness.runs.run import Run
from harness.store.files import copy_file, remove_tree
from harness.store.records import BAD_INPUT, Failure

COMMANDS = ("build", "test", "run", "nightly", "merge")
_IGNORE = "# Made by `harness ci`, which empties this folder.\n*\n"
_EXPORTS = ("summary.md", "junit.xml", "results.csv", "findings.sarif", "coverage.info", "coverage.xml")


@dataclass(frozen=True)
class JobFolder:
    """A CI service carries `cache_file` and `last_run` from job to job, and publishes `results`."""

    top: Path

    @property
    def cache_file(self) -> Path:
        return self.top / "cache.tar.zst"

    @property
    def last_run(self) -> Path:
        return self.top / "last-run"

    @property
    def results(self) -> Path:
        return self.top / "results"

    @property
    def work(self) -> Path:
        return self.top / "work"

    def prepare(self) -> None:
        """It may lie in the checkout, so git must ignore it, and what is there must be no one else's."""
        ignore = self.top / ".gitignore"
        entries = list(self.top.iterdir()) if self.top.is_dir() else []
        known = (self.cache_file, self.last_run)
        ours = ignore.is_file() and ignore.read_bytes() == _IGNORE.encode()
        if any(path.is_symlink() for path in (self.top, *entries)) or not (ours or set(entries) <= set(known)):
            raise InputError(f"{self.top}: holds files that `harness ci` did not make", "give --folder a new folder")
        self.top.mkdir(parents=True, exist_ok=True)
        ignore.write_text(_IGNORE, encoding="utf-8")
        for folder in (self.results, self.work):
            remove_tree(folder)
            folder.mkdir()

    def publish(self, run: Run) -> None:
        """The run itself is packed, since an artifact loses hidden files and modes, and refuses some names."""
        (run.folder / "report").rename(self.results / "report")
        for name in _EXPORTS:
            if file := run.file(name):
                copy_file(file, self.results / name)
        with tarfile.open(self.results / "run.tar", "w") as archive:
            archive.add(run.folder, run.id)

    def remember(self, run: Run) -> None:
        """Keep what a comparison reads of the run. One that broke off or left tests out leaves the last in place."""
        if run.is_yardstick:
            remove_tree(self.last_run)
            adopt(str(run.folder), self.last_run)
        if news := run.file(NEWS):  # what such a night has told, or could not send, counts all the same
            self.last_run.mkdir(exist_ok=True)
            copy_file(news, self.last_run / NEWS)


class Ran(NamedTuple):
    run: Run
    exit_code: int
    started: bool = True  # if not, the command has said why, and the run holds only that


class _Error(msgspec.Struct):
    message: str
    hint: str | None = None


class _Printed(msgspec.Struct):
    error: _Error | None = None


def command_line(words: Sequence[str], folder: Path) -> list[str]:
    """With no command named it is `build`; with no word at all, of the project or of every port of the tree."""
    words = words[1:] if words and words[0] == "--" else words
    for flag in (word.partition("=")[0] for word in takewhile(lambda word: word != "--", words)):
        if flag in ("--logs", "--tree", "--watch", "--help", "-h"):
            raise InputError(
                f"{flag} cannot be given to the command of a CI job",
                "leave it out; `harness ci --help` lists the job's own flags",
            )
    if not words:
        tree = optional_tree(None if folder == Path.cwd() else folder)
        return ["build"] if tree is None or is_project(tree) else ["build", "--all"]
    return list(words) if words[0] in COMMANDS else ["build", *words]


def run_command(words: Sequence[str], folder: Path, logs: Path, env: Mapping[str, str], *, quiet: bool = False) -> Ran:
    """Whatever happens, there is a run afterwards. It is red if it tested nothing."""
    # With -P, Python imports nothing from the checkout.
    argv = [sys.executable, "-P", "-m", "harness", words[0], "--json", "--logs", str(logs), *words[1:]]
    variables, errors = {**os.environ, **env, TOLD_LATER: "1"}, subprocess.DEVNULL if quiet else None
    with subprocess.Popen(argv, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=errors) as process:
        try:
            printed = process.communicate()[0]
        except KeyboardInterrupt:  # a service that cancels a job signals only the first process
            process.terminate()
            process.communicate()
            raise
    code = process.returncode if process.returncode >= 0 else 128 - process.returncode
    if found := locate_run(logs / LATEST, None):
        run = Run.read(found)
        if code or run.record.exit_code or any(test.ran for port in run.record.ports for test in port.tests):
            return Ran(run, code or run.record.exit_code)
        hint = "give the recipe a suite under `tests:`, and use no flag that leaves all of its tests out"
        return Ran(_failed(run, Failure(phase="test", message="Nothing was tested.", hint=hint)), 1)
    error = _Error(f"Nothing was tested: `harness {words[0]}` left no run, and its exit status was {code}.")
    with suppress(msgspec.DecodeError):
        error = msgspec.json.decode(printed, type=_Printed).error or error
    kind = BAD_INPUT if code == InputError.exit_code else None
    failure = Failure(phase="setup", message=error.message, hint=error.hint, kind=kind, host_fault=code == 3)
    with open_run(logs, words[0]) as run:
        return Ran(_failed(run, failure), code or 1, started=code == 0)


def _failed(run: Run, failure: Failure) -> Run:
    record = replace(run.record, outcome="fail", failure=failure)
    write_run(run.folder, record)
    write_junit(record, run.folder / "junit.xml")
    remove_tree(run.folder / "summary.md")  # a night's, which says that it passed
    remove_tree(run.folder / "report")
    return Run(run.folder, record)
