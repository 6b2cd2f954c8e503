"""Runs a test process on a terminal, which is also its channel.

On a terminal, programs flush each line. The witness writes to the same one, so its events arrive in order with the
marks of the tests, whatever a test runner captures.
"""

import os
import select
import signal
import subprocess
import threading
import time
import tty
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..protocol.stacks import Snapshot
from ..protocol.tests import CHANNEL
from ..protocol.wire import Refusal, line_of
from .channel import Channel
from .stacks import Stacks
from .tracker import EVENTS, Tracker

_EARLY_SECONDS = 2.0
_QUICK_SECONDS = 0.5  # a test that ends sooner does not pay for the question of its tool's limit


@dataclass(frozen=True)
class _Exited:
    """A daemon of the test may hold the terminal for ever, so the end is an event and not the end of the file."""


@dataclass(frozen=True, kw_only=True)
class Watch:
    """How a process is followed."""

    tracker: Tracker
    stacks: Stacks
    limit: Callable[[], float]  # the seconds that the running test, or the pause before the next, may take
    rival_limit: Callable[[], float | None]  # those after which the process kills the running test by itself
    text: Callable[[str], None]
    tick: Callable[[], None]
    on_hang: Callable[[], None]


def follow(argv: Sequence[str], cwd: str, env: dict[str, str], watch: Watch) -> int | None:
    """Feed the tracker, and return the exit status; None if a test took too long."""
    ours, theirs = os.openpty()
    try:
        tty.setraw(theirs)
        # The witness passes on the validation layer's errors, which would otherwise be printed as well.
        env = {**env, CHANNEL: os.ttyname(theirs), "VK_KHRONOS_VALIDATION_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_IGNORE"}
        try:
            child = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs, start_new_session=True
            )
        except OSError as error:
            raise Refusal(f"cannot start {argv[0]} in {cwd}: {error.strerror}") from None
        reaper = threading.Thread(target=_reap, args=(child, theirs), daemon=True)
        reaper.start()
        in_time = _read(ours, child, watch)
        reaper.join()
        return child.returncode if in_time else None
    finally:
        os.close(ours)
        os.close(theirs)


def _kill(child: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def _reap(child: "subprocess.Popen[bytes]", terminal: int) -> None:
    child.wait()
    _kill(child)
    os.set_blocking(terminal, True)
    os.write(terminal, line_of(_Exited()).encode())


def descendants(top: int) -> list[int]:
    children = defaultdict(list)
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            children[int(path.read_bytes().rpartition(b")")[2].split()[1])].append(int(path.parent.name))
    found = [top]
    for each in found:
        found += children.pop(each, ())
    return found[1:]


def _end_hang(child: "subprocess.Popen[bytes]", watch: Watch) -> None:
    watch.stacks.look(child.pid)
    watch.on_hang()
    below = descendants(child.pid)  # a tool may have given its test a session of its own
    _kill(child)
    for each in below:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(each, signal.SIGKILL)


def _read(terminal: int, child: "subprocess.Popen[bytes]", watch: Watch) -> bool:
    exited, in_time, looked_at = threading.Event(), True, None

    def hear(event: object) -> None:
        if isinstance(event, _Exited):
            exited.set()
        elif isinstance(event, Snapshot):
            watch.stacks.crashed(event)
        watch.tracker.hear(event)

    channel = Channel((*EVENTS, Snapshot, _Exited), hear, watch.text)
    while not exited.is_set():
        began = watch.tracker.span.began
        left = began + watch.limit() - time.monotonic()
        if in_time and left <= 0 and child.returncode is None:
            in_time = False
            _end_hang(child, watch)
        if (young := began + _QUICK_SECONDS - time.monotonic()) > 0:
            left = min(left, young)
        elif looked_at != began and (rival := watch.rival_limit()):
            # Once the tool has killed the test there is nothing to see, so the look comes a little earlier.
            left = min(left, began + rival - min(rival / 4, _EARLY_SECONDS) - time.monotonic())
            if left <= 0:
                looked_at = began
                watch.stacks.look(child.pid)
        if select.select([terminal], [], [], max(left, 0.02))[0]:
            channel(os.read(terminal, 1 << 16))
            watch.tick()
    channel.close()
    return in_time


def capture(argv: Sequence[str], cwd: str, env: dict[str, str], limit: float, *, counts: bool = False) -> bytes:
    """The standard output of a command that lists cases. With `counts`, its exit status may be their number."""
    try:
        done = subprocess.run(argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=limit)
    except OSError as error:
        raise Refusal(f"cannot start {argv[0]} in {cwd}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise Refusal(f"listing the cases took more than {limit:g} s") from None
    if done.returncode and not (counts and done.returncode == min(done.stdout.count(b"\n"), 255)):
        lines = (done.stdout + done.stderr).decode(errors="replace").split("\n")[-30:]
        raise Refusal("\n".join([f"listing the cases ended with exit status {done.returncode}", *lines]))
    return done.stdout
