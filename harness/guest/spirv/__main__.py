"""Usage: REQUEST.json. Prints a line of JSON for each task, in order."""

import functools
import json
import multiprocessing
import sys
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from .work import perform

CHUNK = 16


def main() -> None:
    with open(sys.argv[1]) as file:
        request = json.load(file)
    work = functools.partial(perform, tool=request["tool"], cache=request["cache"], output=request["output"])
    pending = deque(request["tasks"])
    workers, chunk = min(request["jobs"], len(pending) // CHUNK + 1), CHUNK
    while pending:
        try:
            with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
                for result in pool.map(work, list(pending), chunksize=chunk):
                    print(json.dumps(result))
                    pending.popleft()
        except BrokenProcessPool:
            if chunk == 1:  # one at a time, so the culprit is known
                task = pending.popleft()
                message = f"{task['source']}: error: the shader compiler crashed"
                print(json.dumps({"name": task["name"], "state": "failed", "messages": message}))
            workers = chunk = 1


main()
