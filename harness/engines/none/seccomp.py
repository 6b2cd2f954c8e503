"""The seccomp filter that takes the network from a job. libseccomp compiles it; apt needs that library too."""

import ctypes
import errno
import os
import socket

from harness.errors import HostError

_ALLOW, _FAIL_WITH, _ASK_KEEPER = 0x7FFF0000, 0x00050000, 0x7FC00000
_NEW_LISTENER = 8  # a flag of seccomp()
_NOT_EQUAL, _MASKED_EQUAL = 1, 7
_SET_SECCOMP, _FILTER = 22, 2
_SOCKET_TYPE = 0xF  # the other bits of that argument are flags


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


def network_filter(*, unix_sockets: bool, ask_keeper: bool = False) -> bytes | None:
    """The filter's program, or None where none can be had.

    Without `unix_sockets` a job can still make them, as GPU drivers do, but reach none by its name. With
    `ask_keeper`, each try goes to own_sockets.py.
    """
    # A kernel that has filters complains of the missing program, and any other of the request.
    if ctypes.CDLL(None, use_errno=True).prctl(_SET_SECCOMP, ctypes.c_long(_FILTER), None, None, None) != -1:
        return None
    if ctypes.get_errno() != errno.EFAULT:
        return None
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None
    refused: list[tuple[str, int | None, _Comparison | None]] = [
        ("socket", errno.EACCES, _Comparison(0, _NOT_EQUAL, socket.AF_UNIX)),
        ("socketpair", errno.EACCES, _Comparison(0, _NOT_EQUAL, socket.AF_UNIX)),
        ("io_uring_setup", errno.ENOSYS, None),  # it makes sockets with no system call
        *((name, errno.ENOSYS, None) for name in ("keyctl", "add_key", "request_key")),  # the caller's keyring
    ]
    if not unix_sockets:
        refused.append(("connect", None if ask_keeper else errno.EACCES, None))
        if ask_keeper:  # a listener of the job's own could let the call through
            refused.append(("seccomp", errno.EACCES, _Comparison(1, _MASKED_EQUAL, _NEW_LISTENER, _NEW_LISTENER)))
        for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # these send to a name without connecting
            datagrams = _Comparison(1, _MASKED_EQUAL, _SOCKET_TYPE, kind)
            refused += [("socket", errno.EACCES, datagrams), ("socketpair", errno.EACCES, datagrams)]
    return _compile(library, refused)


def _compile(library: ctypes.CDLL, refused: list[tuple[str, int | None, _Comparison | None]]) -> bytes:
    def checked(result: int) -> None:
        if result:
            raise HostError(f"libseccomp could not make the filter for the engine none: {os.strerror(-result)}")

    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    try:
        for name, error, test in refused:
            call = library.seccomp_syscall_resolve_name(name.encode())
            tests = (1, ctypes.byref(test)) if test else (0, None)
            action = _ASK_KEEPER if error is None else _FAIL_WITH | error
            checked(library.seccomp_rule_add_array(context, action, call, *tests))
        with open(os.memfd_create("filter"), "rb") as file:
            checked(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)
