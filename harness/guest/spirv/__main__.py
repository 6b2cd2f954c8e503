"""Compiles and validates modules, and answers a `Compilation`."""

import dataclasses
import functools
import multiprocessing
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from ..protocol.compiler import Compilation, Compiled
from ..protocol.wire import emit, serve
from .work import perform

CHUNK = 16


def compile_all(request: Compilation) -> None:
    work = functools.partial(perform, dataclasses.replace(request, tasks=()))  # it is sent along with every chunk
    pending = deque(request.tasks)
    workers, chunk = min(request.jobs, len(pending) // CHUNK + 1), CHUNK
    while pending:
        try:
            with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
                for result in pool.map(work, list(pending), chunksize=chunk):
                    emit(result)
                    pending.popleft()
        except BrokenProcessPool:
            if chunk == 1:  # one at a time, so the culprit is known
                task = pending.popleft()
                message = f"{task.source}: error: the shader compiler crashed"
                emit(Compiled(name=task.name, state="failed", messages=message))
            workers = chunk = 1


if __name__ == "__main__":
    serve(Compilation, compile_all)
