"""Under GitHub Actions: phases that fold, failures annotated at their file and line, and the job's summary."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from harness.errors import HarnessError, InputError
from harness.recipe.patches import patch_name
from harness.recipe.port import Port
from harness.recipe.tree import load_port
from harness.report.places import Place, file_place, patch_place, recipe_place, source_place, suite_place
from harness.report.problems import Problem, Standing, Standings, problems_of
from harness.runs.run import Run, verdicts
from harness.runs.wording import first_line, shorten, visible
from harness.store.files import inside
from harness.store.records import Failure

# `harness ci` sets it for the command that it starts, and itself writes the annotations and the summary.
TOLD_LATER = "HARNESS_TOLD_LATER"

_MOST = 10  # annotations of each level that GitHub shows for a step
_LONGEST = 4096  # the runner cuts a message there
_ENDS = 150  # lines of a long phase that are shown at each end
_PLACE = re.compile(r"(?:ERROR: )?([^\s:][^:]*):(\d{1,9}):")
_LEVELS: dict[str, tuple[Standing, ...]] = {"error": ("new", "untried"), "warning": ("old",), "notice": ("fixed",)}


def active() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _repository() -> Path:
    return Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd()).resolve()


def _escaped(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda match: f"%{ord(match[0]):02X}", visible(text))


def quoted(lines: Iterable[str]) -> list[str]:
    """Text in which the runner must obey no command."""
    token = os.urandom(16).hex()
    return [f"::stop-commands::{token}", *lines, f"::{token}::"]


def annotation(message: str, title: str, file: Path | None = None, line: int = 1, level: str = "error") -> str:
    properties = {"title": shorten(title, 250)}
    if file:
        properties = {"file": os.path.relpath(file.resolve(), _repository()), "line": str(line), **properties}
    listed = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
    return f"::{level} {listed}::{_escaped(_fitted(visible(message)))}"


def _fitted(text: str) -> str:
    """A long message loses its middle, since tests say last why they failed. The runner counts UTF-16 units."""
    half = (_LONGEST if text.isascii() else _LONGEST // 2) // 2 - 5
    return text if len(text) <= 2 * half else f"{text[:half]}\n[...]\n{text[-half:]}"


def error_annotation(error: HarnessError) -> str:
    place = re.match(r"([^:\n]+):(\d{1,9}):", error.message)
    if place and os.path.isfile(place[1]):
        return annotation(str(error), "harness", Path(place[1]), int(place[2]))
    return annotation(str(error), "harness")


def folded_logs(run: Run) -> Iterator[str]:
    from harness.report.log_parts import read_parts

    for port in run.record.ports:
        ran = {phase.name for phase in port.phases if phase.status in ("succeeded", "failed")}
        lines, parts = read_parts(log) if (log := run.file(port.log)) else ([], [])
        for part in (part for part in parts if part.name in ran):
            text = lines[part.first - 1 : part.last]
            if len(text) > 2 * _ENDS + 1:
                text = [*text[:_ENDS], f"[{len(text) - 2 * _ENDS:,} more lines are in {port.log}]", *text[-_ENDS:]]
            yield from (
                f"::group::{_escaped(f'{port.name}: {part.name} {part.status}')}",
                *quoted(text),
                "::endgroup::",
            )


def annotations(run: Run, tree: Path | None, standings: Standings | None = None) -> Iterator[str]:
    """With `standings`, new failures are errors, those that were there already warnings, and fixed ones notices."""
    if TOLD_LATER in os.environ:
        return
    judged = verdicts(run.record)
    unjudged = [port for port in run.record.ports if not port.green and not (standings and judged[port.name] == "fail")]
    for level, kinds in _LEVELS.items():
        marked = [("", each) for port in unjudged if level == "error" for each in problems_of(run, port)]
        if standings:
            marked += [(f"[{standings.words(kind)}] ", each) for kind in kinds for each in standings.problems[kind]]
        yield from _within_limit(marked, tree, level)


def _within_limit(marked: Sequence[tuple[str, Problem]], tree: Path | None, level: str) -> Iterator[str]:
    """The ports take turns, so that one with many failures leaves room for the others."""
    by_port = defaultdict(list)
    for mark, problem in marked:
        by_port[problem.port.name].append((mark, problem))
    ordered = [each for turn in zip_longest(*by_port.values()) for each in turn if each]
    room = _MOST - (level == "error")  # the runner adds an error of its own to a red step
    shown = ordered if len(ordered) <= room else ordered[: room - 1]
    for mark, problem in shown:
        file, line = (None if level == "notice" else _place(tree, problem)) or (None, 1)
        yield annotation("\n".join(problem.lines), mark + problem.title, file, line, level)
    if rest := ordered[len(shown) :]:
        titles = "\n".join(mark + problem.title for mark, problem in rest[:50])
        yield annotation(titles, f"{len(rest):,} more are in the report", level=level)


def _place(tree: Path | None, problem: Problem) -> Place | None:
    found = problem.group.finding if problem.group else None
    with suppress(InputError):  # `harness run` has no recipe, and a recipe may have been broken meanwhile
        if tree:
            port = load_port(tree, problem.port.origin)
            if problem.failure:
                return None if problem.failure.host_fault else _failure_place(port, problem.failure)
            place = (source_place(port, found) or patch_place(port, found)) if found else None
            return place or suite_place(port, problem.tests[0].suite)
    file = inside(_repository(), found.file) if found and found.file and "\0" not in found.file else None
    return (file, found.line or 1) if found and file and os.path.isfile(file) else None


def _failure_place(port: Port, failure: Failure) -> Place:
    """The file of the repository that is nearest to the fault. Of a downloaded source, that is its patch."""
    message = first_line(failure.message)
    if found := _PLACE.match(message):
        name = os.path.normpath(re.sub(r"^(?:/construction/[^/]+/[^/]+|\.\.)/src/", "", found[1]))
        if path := file_place(port, found[1]) or file_place(port, name):
            return path, int(found[2])
        if os.path.isfile(patch := port.patch_folder / patch_name(name)):
            return patch, 1
    if failure.patches:
        return port.patch_folder / failure.patches[0], 1
    own = {"checksum": "distinfo", "check-plist": "pkg-plist"}.get(failure.phase)
    key = "source" if failure.phase == "fetch" else "depends" if failure.phase.endswith("depends") else failure.phase
    return (port.folder / own, 1) if own else recipe_place(port, "tests" if key == "test" else key)


def append_summary(markdown: str) -> None:
    if TOLD_LATER not in os.environ and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(path, "a", encoding="utf-8") as file:
            file.write(markdown)
