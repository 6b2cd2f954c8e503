"""Answers each `Replay` with a `Replayed`, until the bell's file ends."""

import dataclasses
import os
from pathlib import Path

from ..protocol.checks import Found, NotChecked
from ..protocol.replay import BELL, BOX, REQUEST, Replay, Replayed, Replays
from ..protocol.tests import CHANNEL
from ..protocol.wire import emit, read_request, serve
from ..runner.channel import Channel
from .worker import Worker

_EVENTS = Path("/tmp/events")


def _with_findings(answer: Replayed) -> Replayed:
    events: list[object] = []
    Channel((Found, NotChecked), events.append, lambda line: None)(_EVENTS.read_bytes())
    return dataclasses.replace(
        answer,
        found=tuple(each for each in events if isinstance(each, Found)),
        not_checked=tuple(each for each in events if isinstance(each, NotChecked)),
    )


def answer_all(request: Replays) -> None:
    if request.checked:
        os.environ[CHANNEL] = str(_EVENTS)
    worker = Worker()
    with Path(BOX, BELL).open() as bell:
        for _ in bell:
            _EVENTS.write_bytes(b"")
            answer = _with_findings(worker.run(read_request(Replay, f"{BOX}/{REQUEST}")))
            emit(answer)
            # A fault may have spoiled the driver's heap, and the checker reports each only once in a process.
            if answer != Replayed("finished"):
                worker.end()
                worker = Worker()
    worker.end()


if __name__ == "__main__":
    serve(Replays, answer_all)
