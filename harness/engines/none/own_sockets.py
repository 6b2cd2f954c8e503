"""Lets a job reach the Unix sockets that it has made, where Landlock cannot tell those from the system's.

The job's filter hands each connect() to the keeper. That opens the named file, sees that the job's user owns it,
connects to that very file, and puts the connection in the place of the job's socket. The call itself never runs, so
changing the address meanwhile gains nothing. The keeper loads this file, so it imports nothing of the harness.
"""

import ctypes
import errno
import fcntl
import os
import socket
import stat
import struct
from contextlib import ExitStack, suppress

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103  # SECCOMP_IOCTL_NOTIF_*
_CALL = struct.Struct("=QI4x16x3Q24x")  # its id, its thread, and the first three arguments
_IN_ITS_PLACE = 1
_LONGEST_ADDRESS = 110


def serve(listener: int, uid: int) -> None:
    """Run it in a thread of its own, which from then on has no more rights to files than the job."""
    libc = ctypes.CDLL(None)
    libc.setfsgid(uid)
    libc.setfsuid(uid)
    while True:
        with suppress(FileNotFoundError, InterruptedError):  # the caller has been killed, or got a signal
            fcntl.ioctl(listener, _RECEIVE, call := bytearray(_CALL.size))
            error = 0
            try:
                _connect(listener, uid, *_CALL.unpack(call))
            except (OSError, ValueError, OverflowError) as failure:
                error = getattr(failure, "errno", None) or errno.EINVAL
            fcntl.ioctl(listener, _SEND, struct.pack("=QqiI", _CALL.unpack(call)[0], 0, -error, 0))


def _connect(listener: int, uid: int, call: int, thread: int, descriptor: int, pointer: int, length: int) -> None:
    descriptor &= 0xFFFFFFFF
    with ExitStack() as stack:
        memory = stack.enter_context(open(f"/proc/{thread}/mem", "rb", buffering=0))
        path = os.pread(memory.fileno(), min(length & 0xFFFFFFFF, _LONGEST_ADDRESS), pointer)[2:].partition(b"\0")[0]
        if not path.startswith(b"/"):  # an abstract name has no owner; libxcb tries the file after this error
            raise OSError(errno.ECONNREFUSED, "")
        stack.callback(os.close, file := os.open(path, os.O_PATH))
        if not stat.S_ISSOCK((status := os.fstat(file)).st_mode) or status.st_uid != uid:
            raise OSError(errno.EACCES, "")
        with open(f"/proc/{thread}/fdinfo/{descriptor}") as facts:
            flags = int(facts.read().partition("flags:")[2].split()[0], 8)
        connection = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK))
        connection.connect(f"/proc/self/fd/{file}")
        os.set_blocking(connection.fileno(), not flags & os.O_NONBLOCK)
        placed = struct.pack("=Q4I", call, _IN_ITS_PLACE, connection.fileno(), descriptor, flags & os.O_CLOEXEC)
        fcntl.ioctl(listener, _ADD_DESCRIPTOR, placed)
