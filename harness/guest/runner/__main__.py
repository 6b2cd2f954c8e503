"""`guest.runner` lists a suite's cases, or runs batches of them."""

import copy
import functools
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..display.running import check_driver, display
from ..protocol.tests import Plan
from ..protocol.wire import emit, serve
from .base import Runner
from .batch import BatchRun
from .picture_files import PictureFiles, frame_variables, share_files
from .table import RUNNERS
from .traces import traces_in
from .turns import Turns


@contextmanager
def _on_a_display(runner: Runner, more: dict[str, str]) -> Iterator[Runner]:
    """Each batch gets a new one, so that no test sees another's windows."""
    with display(runner.plan.display) as variables:
        own = copy.copy(runner)
        own.plan = replace(runner.plan, env=runner.plan.env | variables | more)
        yield own


def answer(plan: Plan) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if plan.display and plan.env.get("HARNESS_DRIVER"):
        check_driver(plan.display, plan.env)
    runner = RUNNERS[plan.runner](plan)
    if plan.action == "list":
        with _on_a_display(runner, {}) as own:
            emit(own.cases())
        return

    def run(before: int, number: int) -> None:
        files = PictureFiles(plan, plan.batches[number])
        with _on_a_display(runner, frame_variables(plan, plan.batches[number]) | dict(plan.batches[number].env)) as own:
            results = BatchRun(own, plan.batches[number]).results()
        for result in files.add_to(results):
            emit(replace(result, batch=before + number))

    side_by_side = runner.side_by_side and not share_files(plan)
    writable = (plan.env.get("WRKDIR", ""), "/tmp", "/var/tmp", "/dev/shm")
    fresh = traces_in(writable) if plan.times > 1 else None
    turns = Turns(plan)
    for done in range(plan.times):
        if done and (fresh is None or traces_in(writable) != fresh):
            break
        for linked in (False, True):
            numbers = [number for number, batch in enumerate(plan.batches) if batch.linked == linked]
            start = turns.side_by_side if side_by_side and not linked and len(numbers) > 1 else turns.one_by_one
            start(numbers, functools.partial(run, done * len(plan.batches)))


if __name__ == "__main__":
    serve(Plan, answer)
