"""`keeper.py PARENT ASKS UID GROUPS PROCESSES RULES FILTER CWD ARGV...` runs a job, and leaves no process behind.

RULES is a descriptor of Landlock's, and FILTER a seccomp program in hexadecimal; either may be empty. ASKS is empty
unless that program asks the keeper about each connection.
The keeper stands in for a container's process 1: orphans fall to it, and it kills them all when the job ends, when it
is told to, or when the harness dies. It runs as a script, so it imports nothing of the harness.
"""

import ctypes
import os
import resource
import signal
import stat
import struct
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

_SET_PARENT_DEATH_SIGNAL, _SET_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 1, 36, 38
_SET_SECCOMP, _FILTER, _INSTRUCTION_SIZE = 22, 2, 8
_SET_FILTER, _NEW_LISTENER = 1, 8
_LANDLOCK_RESTRICT_SELF = 446
_libc = ctypes.CDLL(None, use_errno=True)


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
            if (group := os.getpgid(pid)) != os.getpgrp():
                os.killpg(group, signal.SIGKILL)  # all at once, so that none has the time to fork
            os.kill(pid, signal.SIGKILL)
        for pid in children:
            os.waitpid(pid, 0)


def _confine(rules: str, program: bytes, hand_over: Callable[[int], object] | None) -> None:
    def check(result: int) -> int:
        if result < 0:
            raise OSError(ctypes.get_errno(), f"it cannot be confined: {os.strerror(ctypes.get_errno())}")
        return result

    if rules:
        check(_libc.syscall(*map(ctypes.c_long, (_LANDLOCK_RESTRICT_SELF, int(rules), 0))))
        os.close(int(rules))
    if program:
        instructions = ctypes.create_string_buffer(program)
        described = struct.pack("HP", len(program) // _INSTRUCTION_SIZE, ctypes.addressof(instructions))
        if hand_over:
            call = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(b"seccomp")
            hand_over(check(_libc.syscall(*map(ctypes.c_long, (call, _SET_FILTER, _NEW_LISTENER)), described)))
        else:
            check(_libc.prctl(_SET_SECCOMP, ctypes.c_long(_FILTER), described, None, None))


def _become_job(described: Sequence[str], hand_over: Callable[[int], object] | None = None) -> None:
    uid, groups, processes, rules, program, cwd, *argv = described
    try:
        for stream in range(3):  # they were made for this job, which may open them again as /dev/stdout
            if os.isatty(stream) or stat.S_ISFIFO(os.fstat(stream).st_mode):
                os.fchown(stream, int(uid), -1)
        os.setsid()
        os.setgroups([int(group) for group in groups.split()])
        os.setgid(int(uid))
        os.setuid(int(uid))
        resource.setrlimit(resource.RLIMIT_NPROC, (int(processes), int(processes)))
        os.chdir(cwd)
        _confine(rules, bytes.fromhex(program), hand_over)
        for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        os.execv(argv[0], argv)
    except OSError as error:
        print(f"cannot start the job in {cwd}: {error}", file=sys.stderr, flush=True)
    os._exit(127)


def _start(described: Sequence[str]) -> int:
    if not (job := os.fork()):
        _become_job(described)
    return job


def _start_asking(described: Sequence[str]) -> int:
    import runpy  # these would slow every other job
    import socket
    import threading

    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            if not (job := os.fork()):
                _become_job(described, lambda listener: socket.send_fds(theirs, [b"."], [listener]))
        listeners = socket.recv_fds(ours, 1, 1)[1]
    for listener in listeners:
        serve = runpy.run_path(str(Path(__file__).with_name("own_sockets.py")))["serve"]
        threading.Thread(target=serve, args=(listener, int(described[0])), daemon=True).start()
    return job


def main(parent: str, asks: str, *described: str) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGKILL))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for option, value in ((_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM), (_SET_SUBREAPER, 1), (_SET_NO_NEW_PRIVILEGES, 1)):
        _libc.prctl(option, int(value), 0, 0, 0)
    if os.getppid() != int(parent):
        return 128 + signal.SIGKILL
    try:
        job = _start_asking(described) if asks else _start(described)
        while (ended := os.wait())[0] != job:
            pass
        code = os.waitstatus_to_exitcode(ended[1])
        return code if code >= 0 else 128 - code
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _kill_all()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
