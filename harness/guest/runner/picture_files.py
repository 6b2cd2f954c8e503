"""Gathers the image files that the tests of a batch have written, before later tests can overwrite them."""

import glob
import os
import shutil
import stat
import string
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase

from ..protocol.pictures import FILES, FRAMES, MOST_PICTURES, OWN_FOLDER, TEST, TESTS, Shown, names_the_test
from ..protocol.tests import Batch, Plan, Result

_ARTIFACTS = "HARNESS_ARTIFACTS"
_MOST_BYTES = 256 << 20
_CLOCK_TICK = 0.01  # file times are no finer on some systems


def _globs(plan: Plan) -> list[str]:
    return plan.env[FILES].split("\n") if FILES in plan.env else []


def share_files(plan: Plan) -> bool:
    """Whether tests that run side by side could write to the same place."""
    own = (f"${_ARTIFACTS}/", f"${{{_ARTIFACTS}}}/")
    return not all(each.startswith(own) or names_the_test(each) for each in _globs(plan))


def frame_variables(plan: Plan, batch: Batch) -> dict[str, str]:
    """A test that owes no frame must run to its own end: it may fail after the frame at which others are stopped."""
    if TESTS not in plan.env or not batch.names:
        return {}
    globs = plan.env[TESTS].split("\n")
    return (
        {} if any(name == each or fnmatchcase(name, each) for name in batch.names for each in globs) else {FRAMES: ""}
    )


class PictureFiles:
    """Make it before the batch runs: a file that was there, and has not been written since, is no test's."""

    def __init__(self, plan: Plan, batch: Batch) -> None:
        self._plan, self._batch = plan, batch
        self._before = dict(found for each in _globs(plan) for found in self._matching(each, "*", "/nonexistent"))
        if self._before:
            time.sleep(_CLOCK_TICK)

    def add_to(self, results: list[Result]) -> list[Result]:
        if not _globs(self._plan):
            return results
        names = {*self._batch.names} or {result.name for result in results if not result.of_process}
        return [
            result
            if result.of_process or not result.artifacts or (len(names) == 1 and result.name not in names)
            else replace(result, pictures=(*result.pictures, *self._gather(result, number, alone=len(names) == 1)))
            for number, result in enumerate(results)
        ]

    def _matching(self, pattern: str, test: str, artifacts: str) -> Iterator[tuple[str, tuple[int, int]]]:
        values = {name: glob.escape(value) for name, value in (self._plan.env | {_ARTIFACTS: artifacts}).items()}
        filled = string.Template(pattern).safe_substitute(values | {TEST: test})
        for path in sorted(glob.glob(os.path.join(glob.escape(self._plan.cwd), filled), recursive=True)):
            with suppress(OSError):
                if stat.S_ISREG((status := os.stat(path)).st_mode):
                    yield os.path.normpath(path), (status.st_ino, status.st_ctime_ns)

    def _gather(self, result: Result, number: int, *, alone: bool) -> Iterator[Shown]:
        artifacts = f"{self._plan.artifacts}/{result.artifacts}"
        paths: dict[str, None] = {}
        for pattern in _globs(self._plan):
            if not alone and not names_the_test(pattern):
                problem = f"several tests ran in one process, so the glob needs ${{{TEST}}} to tell whose a file is"
                yield Shown(name=pattern, problem=problem)
                continue
            found = dict(self._matching(pattern, glob.escape(result.name), artifacts))
            written = [path for path, state in found.items() if self._before.get(path) != state]
            if not written:
                old = "; those that fit were there before it ran" if found else ""
                yield Shown(name=pattern, problem=f"the test wrote no such file{old}")
            paths |= dict.fromkeys(written)
        for place, path in enumerate(list(paths)[: MOST_PICTURES + 1]):
            home = next((top for top in (artifacts, os.path.normpath(self._plan.cwd)) if _below(path, top)), "/")
            name = os.fsencode(os.path.relpath(path, home)).decode(errors="backslashreplace").removesuffix(".png")
            yield _copied(path, name, artifacts, f"{OWN_FOLDER}/{number}-{place}{'.npy' * path.endswith('.npy')}")


def _below(path: str, folder: str) -> bool:
    return path.startswith(f"{folder}/")


def _copied(path: str, name: str, artifacts: str, file: str) -> Shown:
    try:
        if os.path.getsize(path) > _MOST_BYTES:
            return Shown(name=name, problem=f"its file is larger than {_MOST_BYTES >> 20} MiB")
        os.makedirs(f"{artifacts}/{OWN_FOLDER}", exist_ok=True)
        shutil.copyfile(path, f"{artifacts}/{file}")
    except OSError as error:
        return Shown(name=name, problem=f"its file cannot be copied: {error.strerror}")
    return Shown(name=name, file=file)
