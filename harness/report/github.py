"""Under GitHub Actions: phases that fold, failures annotated at their file and line, and the job's summary."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.errors import HarnessError
from harness.recipe.patches import patch_name
from harness.recipe.port import Port
from harness.report.findings import apart
from harness.report.places import patch_place, recipe_place, source_place, suite_place
from harness.runs.run import Run, label
from harness.runs.wording import first_line, visible
from harness.store.records import Failure, PortRecord
from harness.suites.lines import crash_lines, picture_lines
from harness.suites.own_sources import own_source

_MOST = 8  # annotations of a port; GitHub shows ten for a step
_ENDS = 150  # lines of a long phase that are shown at each end
_PLACE = re.compile(r"([^\s:]+):(\d{1,9}):")


def active() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _escaped(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda match: f"%{ord(match[0]):02X}", visible(text))


def quoted(lines: Iterable[str]) -> list[str]:
    """Text in which the runner must obey no command."""
    token = os.urandom(16).hex()
    return [f"::stop-commands::{token}", *lines, f"::{token}::"]


def annotation(message: str, title: str, file: Path | None = None, line: int = 1) -> str:
    properties = {"title": title}
    if file:
        top = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd()).resolve()
        properties = {"file": os.path.relpath(file.resolve(), top), "line": str(line), **properties}
    listed = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
    return f"::error {listed}::{_escaped(message)}"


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


def failure_annotations(record: PortRecord, port: Port) -> Iterator[str]:
    red, (standing, _) = record.unexpected, apart(record)
    for group in standing[:_MOST]:
        found = group.finding
        place = found and (source_place(port, found) or patch_place(port, found))
        title = f"{', '.join(group.checks)}{'' if found else ' could not run'}: {record.name}"
        text = "\n".join([group.headline, *group.details])
        yield annotation(text, title, *(place or suite_place(port, group.tests[0].suite)))
    others = [test for test in red if test.own_message or test.backtrace or not (test.findings or test.unchecked)]
    for test in others[: max(0, _MOST - len(standing))]:
        text = "\n".join([test.own_message or test.status, *picture_lines(test), *crash_lines(test, brief=True)])
        yield annotation(text, f"{test.status}: {label(test)}", *suite_place(port, test.suite))
    if record.failure and not red:
        title = f"{port.origin} failed in {record.failure.phase}"
        yield annotation(record.failure.message, title, *_place(port, record.failure))


def _place(port: Port, failure: Failure) -> tuple[Path, int]:
    """The file of the tree that is nearest to the fault. Of a downloaded source, that is its patch."""
    message = first_line(failure.message)
    if found := _PLACE.match(message):
        name = os.path.normpath(re.sub(r"^(?:/construction/[^/]+/[^/]+|\.\.)/src/", "", found[1]))
        if path := own_source(port, name):
            return path, int(found[2])
        if os.path.isfile(patch := port.patch_folder / patch_name(name)):
            return patch, 1
    if failure.patches:
        return port.patch_folder / failure.patches[0], 1
    own = {"checksum": "distinfo", "check-plist": "pkg-plist"}.get(failure.phase)
    key = "source" if failure.phase == "fetch" else "depends" if failure.phase.endswith("depends") else failure.phase
    return (port.folder / own, 1) if own else recipe_place(port, "tests" if key == "test" else key)


def append_summary(markdown: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as file:
            file.write(markdown)
