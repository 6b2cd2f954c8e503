"""Runs cases on one driver, in a container that stays up between them."""

import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from harness.engines.protocol import Job, Mount
from harness.errors import HostError
from harness.guest.protocol.replay import AFTER, BELL, BOX, REQUEST, Replay, Replayed, Replays
from harness.guest.protocol.wire import Refusal
from harness.guest.runner.excerpt import Excerpt
from harness.jail.guest import Answers, call_guest
from harness.jail.jail import Jail
from harness.runs.shrink.case import CannotReplay, Case, Contents
from harness.runs.shrink.kernel_case import PYTHON, KernelCase
from harness.store.files import inside
from harness.suites.runners import kernel_format
from harness.suites.runners.kernel_cases import for_guest


class Ran(NamedTuple):
    how: Replayed
    after: Contents  # of all the case's buffers and images; empty unless it finished


def takes_turns(jail: Jail) -> bool:
    """Under the engine none, one job runs at a time and may get only copies of its mounts. So no job can stay up."""
    return jail.engine.name == "none"


@contextmanager
def pipe_at(path: Path) -> Iterator[int]:
    """The writing end of a named pipe. Its reader sees the end of the file after the block, or when we die."""
    os.mkfifo(path)
    path.chmod(0o644)
    descriptor = os.open(path, os.O_RDWR)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
        path.unlink()  # or a reader that comes late would wait for ever


class Replayer:
    def __init__(self, jail: Jail, job: Job, box: Path, bell: int | None, *, checked: bool) -> None:
        env = {**job.env, "SPIRVDIR": BOX, "TESTSDIR": BOX}
        self._job = replace(job, env=env, mounts=(*job.mounts, Mount(box, BOX, writable=True)))
        self._jail, self._box, self._bell, self._request = jail, box, bell, Replays(checked)
        self._answers: queue.SimpleQueue[Replayed | Exception] = queue.SimpleQueue()

    def serve(self) -> None:
        """Returns when the container has ended."""
        noise = Excerpt()
        try:
            answers = Answers([Replayed], self._answers.put, noise.add)
            ended = call_guest(self._jail.engine, self._jail.cache, self._job, "replay", self._request, answers)
            if not ended.ok:
                reason = f"its limit of {ended.limit}" if ended.limit else f"exit status {ended.code}"
                raise HostError(f"the container that replays dispatches ended with {reason}\n{noise}".strip())
        except Refusal as refusal:
            self._answers.put(HostError(str(refusal)))
        except Exception as error:  # it is raised in the thread that waits
            self._answers.put(error)

    def run(self, case: Case, seconds: float) -> Ran:
        try:
            written = KernelCase(case)
        except CannotReplay as error:
            return Ran(Replayed("refused", str(error)), {})
        described = msgspec.convert({"name": "case", "module": "module", **written.keys}, kernel_format.Case)
        request = Replay(for_guest(described, "the case", PYTHON if PYTHON in written.files else None), seconds)
        files = {**written.files, "module.spv": case.program.code, REQUEST: msgspec.json.encode(request)}
        for name, data in files.items():
            (self._box / name).unlink(missing_ok=True)
            with (self._box / name).open("xb") as file:
                os.fchmod(file.fileno(), 0o644)
                file.write(data)
        if self._bell is None:
            self.serve()
        else:
            os.write(self._bell, b"\n")
        if isinstance(answer := self._answers.get(), Exception):
            raise answer
        if answer.end != "finished":
            return Ran(answer, {})
        return Ran(answer, {**case.before, **{name: written.as_captured(name, self._read(name)) for name in case.used}})

    def _read(self, name: str) -> bytes:
        if not (path := inside(self._box, name + AFTER)):
            raise HostError("the container that replays dispatches left a link in place of its result")
        return path.read_bytes()


@contextmanager
def replayer(jail: Jail, job: Job, *, checked: bool = False) -> Iterator[Replayer]:
    with jail.cache.scratch() as box:
        if takes_turns(jail):
            (box / BELL).write_text("\n")
            yield Replayer(jail, job, box, None, checked=checked)
            return
        with pipe_at(box / BELL) as bell:
            made = Replayer(jail, job, box, bell, checked=checked)
            (thread := threading.Thread(target=made.serve, daemon=True)).start()
            yield made
        thread.join()
