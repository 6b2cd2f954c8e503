"""`keeper.py PARENT UID GROUPS CWD ARGV...` runs a job of the engine none, and leaves none of its processes behind.

It stands in for a container's process 1: orphans fall to it, and it kills them all when the job ends, when it is told
to, or when the harness dies. It runs as a script, so it imports nothing of the harness.
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

_SET_PARENT_DEATH_SIGNAL, _SET_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 1, 36, 38


def _children() -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(status.parent.name))
    return found


def _kill_all() -> None:
    while children := _children():
        for pid in children:
            os.kill(pid, signal.SIGKILL)
        for pid in children:
            os.waitpid(pid, 0)


def _become_job(uid: int, groups: list[int], cwd: str, argv: list[str]) -> None:
    try:
        os.setgroups(groups)
        os.setgid(uid)
        os.setuid(uid)
        os.chdir(cwd)
        for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        os.execv(argv[0], argv)
    except OSError as error:
        print(f"cannot start the job in {cwd}: {error}", file=sys.stderr, flush=True)
    os._exit(127)


def main(parent: str, uid: str, groups: str, cwd: str, *argv: str) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGKILL))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    prctl = ctypes.CDLL(None).prctl
    for option, value in ((_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM), (_SET_SUBREAPER, 1), (_SET_NO_NEW_PRIVILEGES, 1)):
        prctl(option, int(value), 0, 0, 0)
    if os.getppid() != int(parent):
        return 128 + signal.SIGKILL
    try:
        if not (job := os.fork()):
            _become_job(int(uid), [int(group) for group in groups.split()], cwd, list(argv))
        while (ended := os.wait())[0] != job:
            pass
        code = os.waitstatus_to_exitcode(ended[1])
        return code if code >= 0 else 128 - code
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _kill_all()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
