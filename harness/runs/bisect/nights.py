"""The bisection of a night: which failures it searches, against which run, and what it keeps for later nights."""

import io
import shutil
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from harness.errors import HarnessError, as_harness_error
from harness.inputs.changes import Change, changes
from harness.runs.bisect.bisection import Bisector
from harness.runs.bisect.cases import failures
from harness.runs.bisect.kept import BISECTION, read_bisection
from harness.runs.bisect.symptoms import Case, same_failure
from harness.runs.catalog import RUN_ID, locate_run
from harness.runs.folder import PACKED_TREE, TREE
from harness.runs.nights.history import History, last_good
from harness.runs.run import Run, label, verdict
from harness.runs.wording import trouble
from harness.store import bundle
from harness.store.bisect_record import Answer, Bisection, Cause
from harness.store.files import write_atomic, write_json
from harness.store.inputs import read_inputs
from harness.store.records import PortRecord

_KINDS_OF_INPUT = {"source": ("source", "distfile", "file"), "recipe": ("recipe", "file"), "tests": ("tests", "suite")}


def pack_tree(run: Run) -> None:
    """A later night may know this one only by its address, where no folder can be listed."""
    if (run.folder / TREE).is_dir():
        bundle.pack(run.folder / TREE, file := io.BytesIO())
        write_atomic(run.folder / PACKED_TREE, file.getvalue())


def bisect_night(tonight: Run, previous: Run, history: History, bisector: Bisector) -> Bisection | None:
    """New failures come first. An old one keeps the cause that an earlier night found, or else is searched now."""
    failing = [port for port in tonight.record.ports if verdict(port) == "fail"]
    earlier = read_bisection(previous)
    kept = [answer for port in failing for answer in _still_true(port, previous, earlier.answers if earlier else ())]
    searches = [failures(previous, tonight, port, ()) for port in failing]
    told = {(a.symptom.port, name) for a in kept for name in (a.symptom.subject, *a.explains)}
    told |= {(case.symptom.port, case.symptom.subject) for cases in searches for case in cases}
    for port in failing:
        if good := _last_good(tonight, port, history):
            old = failures(good, tonight, port, ())
            searches.append([case for case in old if (port.name, case.symptom.subject) not in told])
    try:
        for cases in filter(None, searches):
            _search(bisector, cases)
        bisector.close()
    finally:
        answers = [_with_own_log(answer, tonight, number) for number, answer in enumerate(bisector.answers, 1)]
        found = Bisection.of([*answers, *kept], bisector.left) if answers or kept or bisector.left else None
        if found:
            write_json(tonight.folder / BISECTION, found)
    return found


def _search(bisector: Bisector, cases: Sequence[Case]) -> None:
    """What stops one search costs the night neither the others nor its verdict."""
    try:
        bisector.search(cases)
    except (HarnessError, OSError) as error:
        said = " ".join(str(as_harness_error(error)).split())
        bisector.left.append(f"{cases[0].bad.port.name}: the search could not go on: {said}")


def _last_good(tonight: Run, port: PortRecord, history: History) -> Run | None:
    """The whole run if it is still kept, and else tonight's copy."""
    if not (streak := history.failing.get(port.name)) or not (copy := last_good(tonight, streak)):
        return None
    folder = locate_run(tonight.folder.parent / copy.id, None) if RUN_ID.fullmatch(copy.id) else None
    return Run.read(folder) if folder and (folder / TREE).is_dir() else copy


def _still_true(port: PortRecord, previous: Run, answers: Sequence[Answer]) -> Iterator[Answer]:
    """It fails as it did last night, and nothing like its cause has changed since."""
    if not (before := previous.port(port.name)):
        return
    was = {label(test): test for test in before.unexpected}
    same = {label(test) for test in port.unexpected if label(test) in was and same_failure(was[label(test)], test)}
    moved = changes(*(read_inputs(each.inputs | each.test_inputs) for each in (before, port)))
    for answer in (each for each in answers if each.symptom.port == port.name and each.cause and each.finished):
        symptom = answer.symptom
        goes_on = trouble(before) == trouble(port) if symptom.kind == "phase" else symptom.subject in same
        if goes_on and not any(_may_undo(change, cause) for change in moved for cause in answer.cause):
            yield replace(answer, log=None, explains=tuple(name for name in answer.explains if name in same))


def _may_undo(change: Change, cause: Cause) -> bool:
    if cause.kind in ("package", "patch"):
        return change.name in (cause.name.rpartition(":")[2], *cause.detail.split(", "))
    return change.kind in _KINDS_OF_INPUT.get(cause.kind, (cause.kind,))


def _with_own_log(answer: Answer, run: Run, number: int) -> Answer:
    if not answer.log:
        return answer
    (copy := run.folder / f"bisect/{number}.log").parent.mkdir(exist_ok=True)
    shutil.copyfile(answer.log, copy)
    return replace(answer, log=str(copy.relative_to(run.folder)))
