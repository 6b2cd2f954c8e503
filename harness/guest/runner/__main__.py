"""`guest.runner` lists a suite's cases, or runs batches of them."""

import resource
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ..protocol.tests import Plan
from ..protocol.wire import emit, serve
from .batch import BatchRun
from .table import RUNNERS


def answer(plan: Plan) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    runner = RUNNERS[plan.runner](plan)
    if plan.action == "list":
        emit(runner.cases())
        return

    def run(number: int) -> None:
        for result in BatchRun(runner, plan.batches[number]).results():
            emit(replace(result, batch=number))

    for linked in (False, True):
        with ThreadPoolExecutor(plan.jobs if runner.side_by_side and not linked else 1) as pool:
            list(pool.map(run, [number for number, batch in enumerate(plan.batches) if batch.linked == linked]))


if __name__ == "__main__":
    serve(Plan, answer)
