"""The record of a run that had no recipe: one port, whose only phase is its tests."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.errors import HarnessError
from harness.jail.portable.host import ARCHITECTURE
from harness.recipe.tree import is_project, logs_of, optional_tree, own_logs
from harness.runs.build.failure import failure_of
from harness.runs.build.log import banner, clock
from harness.runs.catalog import mark_latest, write_run
from harness.runs.execute import commit_of, describe_host
from harness.runs.run import PROFILE, Run
from harness.store.files import write_atomic, write_json
from harness.store.inputs import stored_form
from harness.store.records import Failure, PhaseRecord, PortRecord
from harness.store.trace import Trace, write_trace
from harness.store.tracer import Tracer
from harness.suites.hosted.asked import Asked
from harness.suites.hosted.secrets import Secrets
from harness.suites.hosted.sources import OwnFiles
from harness.suites.hosted.verdict import Outcome
from harness.suites.line_coverage import SOURCES, Lines, unite
from harness.suites.lines import label, outcome_lines
from harness.suites.session import Results

COMMAND = "run"
_NO_SANDBOX = "the program ran on the host, with the user's files, variables and network"
_INTERPRETER = re.compile(r"(python|pypy|(ba|da|z)?sh|node|perl|ruby|lua|julia)[\d.]*")


def top_of(folder: Path) -> Path:
    """The repository or the project that holds the folder; else the folder."""
    return next((each for each in (folder, *folder.parents) if is_project(each) or (each / ".git").exists()), folder)


def logs_for(top: Path, tree: Path | None = None) -> Path:
    """Where the other commands look for runs."""
    found = optional_tree(tree)
    return logs_of(found) if found and (tree or found.is_relative_to(top)) else own_logs(top)


def port_name(argv: Sequence[str]) -> str:
    """That of the script, where the command is an interpreter and a file."""
    is_script = len(argv) > 1 and _INTERPRETER.fullmatch(os.path.basename(argv[0])) and os.path.isfile(argv[1])
    word = argv[1] if is_script else argv[0]
    return re.sub(r"[^a-z0-9+.]+", "-", os.path.basename(word).lower()).strip("-.")[:60] or "program"


def begun(run: Run, asked: Asked, argv: Sequence[str] = ()) -> Run:
    """With what is known before any program has run."""
    selection = asked.selection
    record = replace(
        run.record,
        commit=commit_of(asked.top),
        host=replace(describe_host(ARCHITECTURE), engine="host", guarantees_off=(_NO_SANDBOX,)),
        drivers=(*selection.drivers, *(Path(file).stem for file in selection.driver_files)),
        checks=selection.checks,
        profile=selection.device.name if selection.device else None,
        line_coverage=selection.line_coverage,
        program=tuple(Secrets(argv).command()),
    )
    if selection.device:
        write_json(run.folder / PROFILE, selection.device)
    write_run(run.folder, record)
    return Run(run.folder, record)


def finished(
    run: Run,
    top: Path,
    name: str,
    outcomes: Sequence[Outcome],
    *,
    since: float,
    notes: Sequence[str] = (),
    ended_by: HarnessError | KeyboardInterrupt | None = None,
) -> Run:
    """Write the record and the log. `since` is the time of day at which the run began."""
    outcomes = [each.with_evidence() for each in outcomes]
    errors = [
        f"suite {label(each.suite.name, each.suite.driver)}: {each.suite.error}"
        for each in outcomes
        if each.suite.error
    ]
    tests = tuple(test for each in outcomes for test in each.tests)
    faults, seconds = Results(tests=tests, errors=tuple(errors)).faults, round(time.time() - since, 3)
    failure = Failure(phase="test", message="\n".join(faults)) if faults else None
    if isinstance(ended_by, HarnessError):
        failure = Secrets().record(failure_of("test", ended_by))
    interrupted = isinstance(ended_by, KeyboardInterrupt)
    port = PortRecord(
        origin=f"{COMMAND}/{name}",
        version="",
        status="interrupted" if interrupted else "failed" if failure else "built",
        reason="run on this machine, with no container",
        log=f"{COMMAND}___{name}.log",
        phases=(PhaseRecord(name="test", status="failed" if failure or interrupted else "succeeded", seconds=seconds),),
        tests=tests,
        suites=tuple(each.suite for each in outcomes),
        drivers=tuple(each.driver for each in outcomes if each.driver),
        failure=failure,
        engine=run.record.host.engine,
        test_inputs=stored_form(item for each in outcomes for item in each.inputs),
        lines=_with_sources(unite(each.lines for each in outcomes), top, run.folder),
    )
    write_atomic(run.folder / port.log, _log(port, outcomes).encode(errors="backslashreplace"))
    record = replace(
        run.record,
        outcome="interrupted" if interrupted else "pass" if port.green else "fail",
        ports=(port,),
        wanted=(port.origin,),
        seconds=seconds,
        notes=tuple(notes),
    )
    write_run(run.folder, record)
    _keep_trace(run, port)
    mark_latest(run.folder)
    return Run(run.folder, record)


def _keep_trace(run: Run, port: PortRecord) -> None:
    """The drivers ran one after another, and what else took time came first. A record has only their lengths."""
    tracer, seconds = Tracer(), port.phases[0].seconds
    whole = tracer.add("port", port.origin, tracer.add("run", "run", None, 0.0, seconds), 0.0, seconds)
    phase, now = (
        tracer.add("phase", "test", whole, 0.0, seconds),
        max(0.0, seconds - sum(s.seconds for s in port.suites)),
    )
    for suite in (suite for suite in port.suites if suite.seconds):
        now = tracer.add("suite", label(suite.name, suite.driver), phase, now, min(seconds, now + suite.seconds)).end
    write_trace(Trace(run.id, 1, tracer.spans), run.folder)


def _log(port: PortRecord, outcomes: Sequence[Outcome]) -> str:
    """What a program printed is indented, so that it cannot pass for a line of the harness."""
    lines = [f"=>> Building {port.origin}", banner("test")]
    for each in outcomes:
        if each.suite.skipped:
            lines.append(f"===>  Suite {label(each.suite.name, each.suite.driver)} is left out: {each.suite.skipped}")
        else:
            lines.append(f"===>  Running suite {label(each.suite.name, each.suite.driver)}")
            lines += [*(f"    {line}" for line in each.output), *outcome_lines(each.suite, each.driver, each.tests)]
    lines += [f"===>  Error: {port.failure.message}"] if port.failure else []
    took = clock(port.phases[0].seconds)
    return "\n".join([*lines, f"{'SUCCEEDED' if port.green else 'FAILED'} {took}\n", f"TOTAL TIME {took}\n"])


def _with_sources(lines: Lines, top: Path, folder: Path) -> Lines:
    """Those that lie in the repository keep their paths there, and are copied into the run."""
    sources, kept = OwnFiles(top), []
    for each in lines:
        kept.append(replace(each, path=os.path.normpath(f"/{each.file}".replace("\0", "")).lstrip("/")))
        if (text := sources.read(each.file)) is not None:
            write_atomic(folder / SOURCES / kept[-1].path, text)
    return tuple(kept)
