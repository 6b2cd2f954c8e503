"""The process that uses the driver. It runs a case as the `kernels` runner does, and judges nothing."""

import multiprocessing
from contextlib import ExitStack
from multiprocessing.connection import Connection
from pathlib import Path

import vulkan as vk

from ..kernels.commands import Commands
from ..kernels.launches import Launch
from ..kernels.run import set_up
from ..module.errors import BadModule
from ..protocol.kernels import Case
from ..protocol.replay import AFTER, BOX, Replay, Replayed
from ..runner.ending import ending
from ..vk.cases import Failure, error_name
from ..vk.device import Devices, open_devices
from ..vk.errors import Unsupported
from ..vk.pipeline import Pipeline

_FORK = multiprocessing.get_context("fork")  # so that a new worker imports nothing
_MOST_PIPELINES = 3
_pipelines: dict[object, tuple[Pipeline, ExitStack]] = {}  # the one that was used last comes last


class _Reusing(Commands):
    """Most steps change only the data, and compiling takes longer than all the rest."""

    def pipeline(self, owner: ExitStack, code: bytes, launch: Launch) -> Pipeline:
        key = code, launch.interfaces[0].entry, *launch.constants[0].items(), *launch.counts.items()
        made = _pipelines.pop(key, None) or (super().pipeline(own := ExitStack(), code, launch), own)
        if len(_pipelines) == _MOST_PIPELINES:
            _pipelines.pop(next(iter(_pipelines)))[1].close()
        _pipelines[key] = made
        return made[0]


def _run(devices: Devices, case: Case) -> Replayed:
    with ExitStack() as owner:
        device, resources, (launch,) = set_up(devices, owner, case)
        command = _Reusing(device, owner, case, resources).make(launch, exact=True)
        resources.fill()
        device.run(command)
        arrays, trespasses = resources.read()
    for name, array in arrays.items():
        Path(BOX, name + AFTER).write_bytes(resources.contents[name].stored(array).tobytes())
    return Replayed("finished", trespasses=tuple(trespasses))


def _work(connection: Connection) -> None:
    devices = open_devices()
    while True:
        try:
            answer = _run(devices, connection.recv())
        except (Unsupported, Failure, BadModule) as error:
            answer = Replayed("refused", str(error))
        except vk.VkError as error:
            answer = Replayed("crashed", f"the driver answered {error_name(error)}")
        connection.send(answer)


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = _FORK.Pipe()
        self._process = _FORK.Process(target=_work, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def run(self, replay: Replay) -> Replayed:
        try:
            self._connection.send(replay.case)
            if not self._connection.poll(replay.seconds):
                return Replayed("hung", ending(None, replay.seconds)[1])
            answer: Replayed = self._connection.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            status, reason = ending(self._process.exitcode, 0)
            return Replayed("crashed" if status == "Crash" else "refused", reason)
        return answer

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()
