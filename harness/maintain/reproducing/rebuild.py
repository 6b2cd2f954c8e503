"""Builds as a second machine would. Each build is a process of its own, so that its host can differ."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

import harness
from harness.errors import HarnessError, HostError, InputError, as_harness_error
from harness.phases.progress import Unobserved
from harness.report.terminal.live import Plain, open_display
from harness.runs.environment import Environment
from harness.runs.execute import run_ports
from harness.runs.jails import open_jail
from harness.runs.request import Request
from harness.runs.run import Run
from harness.runs.wording import trouble

CLOCK_DAYS = 400
# With -P, so that nothing is imported from the current folder: that may be a recipe's, or a downloaded run's.
_START = f"import sys; sys.path[:0] = sys.argv[1:]; from {__name__} import serve; serve()"
_ELSEWHERE = {"TZ": "XXX-13", "LANG": "tr_TR.UTF-8", "LC_ALL": "tr_TR.UTF-8"}


class Machine(NamedTuple):
    engine: str
    jobs: int
    elsewhere: bool = False  # with another date, umask, locale and time zone

    def __str__(self) -> str:
        more = f", {CLOCK_DAYS} days ahead, another folder, umask, locale and time zone" if self.elsewhere else ""
        return f"{self.engine}, -j {self.jobs}{more}"


def rebuild(request: Request, machine: Machine, environment: Environment, *, shows_progress: bool) -> Run:
    """With nothing of an earlier build of the ports that it wants."""
    settings = replace(request.settings, cache=False, jobs=machine.jobs, clock_days=CLOCK_DAYS * machine.elsewhere)
    environment = replace(environment, engine=machine.engine, shared_cache_read_only=True)
    task = pickle.dumps((replace(request, settings=settings, needs_from_cache=True), environment, shows_progress))
    argv = [sys.executable, "-Xutf8", "-Pc", _START, str(Path(harness.__file__).parents[1])]
    env, umask = (os.environ | _ELSEWHERE, 0o077) if machine.elsewhere else (None, -1)
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, umask=umask) as process:
        try:
            answer, _ = process.communicate(task)
        except KeyboardInterrupt:
            process.terminate()
            process.communicate()
            raise
    if process.returncode:
        raise HostError(f"the process of the second build ended with exit status {process.returncode}")
    run: Run | HarnessError | KeyboardInterrupt = pickle.loads(answer)
    if isinstance(run, BaseException):
        raise run
    if run.record.outcome == "interrupted":
        raise KeyboardInterrupt
    kind = {2: InputError, 3: HostError}.get(run.record.exit_code)
    if failure := run.record.failure:
        raise (kind or HarnessError)(failure.message, failure.hint)
    if kind:
        failed, hint = next((port, port.failure.hint) for port in run.record.ports if port.failure)
        raise kind(f"{failed.origin}: {trouble(failed)}", hint)
    return run


def serve() -> None:
    """The second process: a task comes in, and the run or the error goes out."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    request, environment, shows_progress = pickle.load(sys.stdin.buffer)
    answer: object
    try:
        with open_display() if shows_progress else nullcontext(Unobserved()) as observer:
            jail = open_jail(environment, Plain().say if shows_progress else lambda remark: None)
            answer = run_ports(request, jail, observer)
    except (HarnessError, OSError) as error:
        answer = as_harness_error(error)
    except KeyboardInterrupt as interrupt:
        answer = interrupt
    pickle.dump(answer, sys.stdout.buffer)
