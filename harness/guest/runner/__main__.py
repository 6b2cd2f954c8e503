"""`guest.runner PLAN` lists or runs cases, and prints an event a line."""

import itertools
import json
import os
import resource
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

from .base import Runner
from .command import Command
from .ctest import CTest
from .messages import Event, Plan, SuiteError
from .process import follow
from .pytest_runner import PyTest
from .tracker import Tracker, ending

RUNNERS: dict[str, type[Runner]] = {"command": Command, "ctest": CTest, "pytest": PyTest}

_printing = threading.Lock()
_numbers = itertools.count()


def emit(event: Event) -> None:
    line = json.dumps({key: value for key, value in asdict(event).items() if value is not None})
    with _printing:
        sys.stdout.write(line + "\n")
        sys.stdout.flush()


def run_process(runner: Runner, names: list[str] | None) -> list[list[str]]:
    """Run one process. Returns the batches that are still to be run."""
    plan, number, given = runner.plan, str(next(_numbers)), names or []
    artifacts = f"{plan.artifacts}/{number}"
    os.mkdir(artifacts)
    tracker, told = Tracker(runner.dialect, runner.limit(given)), 0

    def tick() -> None:
        nonlocal told
        for result in tracker.results[told:]:
            emit(Event(done=result.name))
        told = len(tracker.results)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        env = {**plan.env, "HARNESS_ARTIFACTS": artifacts, "HARNESS_JUNIT": f"{scratch}/junit.xml"}
        code = follow(runner.argv(given, Path(scratch)), plan.cwd, env, tracker, runner.limit(given), tick)
        tracker.results += runner.collect(given, env)
    left: list[str] = []
    if names is None:
        results = tracker.finish_unlisted(code, plan.suite, by_exit=runner.by_exit)
    else:
        results, left = tracker.finish(code, names, by_exit=runner.by_exit)
    tick()
    for result in results:
        emit(Event(result=replace(result, artifacts=number)))
    if tracker.doubtful and len(given) > 1:
        suspects = [[name] for name in given if name not in left]
        emit(Event(note=f"A process went wrong outside any of its {len(suspects)} cases; each now runs alone"))
        return [*suspects, left] if left else suspects
    if not left or len(given) == 1:
        return []
    if len(left) < len(given):
        return [left]
    why = ending(code, runner.limit(given))[1]
    emit(Event(note=f"A batch of {len(left)} cases gave no result ({why}); each now runs alone"))
    return [[name] for name in left]


def run_batch(runner: Runner, names: list[str]) -> None:
    pending = [names]
    while pending:
        pending[:1] = run_process(runner, pending[0])


def main(plan: Plan) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    runner = RUNNERS[plan.runner](plan)
    if plan.action == "list":
        emit(Event(names=runner.cases()))
    elif plan.names is None:
        run_process(runner, None)
    else:
        with ThreadPoolExecutor(plan.jobs) as pool:
            for wave in runner.waves(plan.names):
                list(pool.map(lambda batch: run_batch(runner, batch), wave))


if __name__ == "__main__":
    try:
        main(Plan(**json.loads(Path(sys.argv[1]).read_text())))
    except SuiteError as error:
        emit(Event(error=str(error)))
