"""Landlock, with which a process that has no privilege gives up all files but those of a list."""

import ctypes
import os
import stat
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from harness.errors import HostError

MINIMUM = 2  # the first under which a file can be moved to another folder
GUARDS_SOCKETS = 9  # from here on, no Unix socket that was made outside can be reached
_SCOPES = 6

_CREATE_RULESET, _ADD_RULE = 444, 445  # the same on every architecture of Debian's but MIPS
_ASK_VERSION = _PATH_BENEATH = 1
_ABSTRACT_SOCKETS, _SIGNALS = 1, 2

_EXECUTE, _WRITE_FILE, _READ_FILE, LIST = 1, 2, 4, 8
_TRUNCATE, _REACH_SOCKET = 1 << 14, 1 << 16
READ = _EXECUTE | _READ_FILE | LIST
USE = READ | _WRITE_FILE | _TRUNCATE  # without making or removing anything
WRITE = (1 << 15) - 1


def version() -> int:
    """0 if the kernel has no Landlock, or a container's filter refuses it."""
    return max(0, _call(_CREATE_RULESET, None, 0, _ASK_VERSION))


@contextmanager
def ruleset(rights: Mapping[Path, int]) -> Iterator[int]:
    """A descriptor for `landlock_restrict_self`, which allows these rights at and below each path."""
    known = version()
    handled = (WRITE if known >= 3 else WRITE & ~_TRUNCATE) | (_REACH_SOCKET if known >= GUARDS_SOCKETS else 0)
    attributes = struct.pack("=QQQ", handled, 0, _ABSTRACT_SOCKETS | _SIGNALS if known >= _SCOPES else 0)
    descriptor = _checked(_call(_CREATE_RULESET, attributes, len(attributes), 0), "make a set of rules")
    try:
        for path, allowed in rights.items():
            _allow(descriptor, path, allowed & handled)
        yield descriptor
    finally:
        os.close(descriptor)


def _allow(descriptor: int, path: Path, allowed: int) -> None:
    try:
        opened = os.open(path, os.O_PATH | os.O_NOFOLLOW)  # a link that a port installs may point anywhere
    except FileNotFoundError:
        return
    try:
        if not stat.S_ISDIR(os.fstat(opened).st_mode):
            allowed &= USE & ~LIST
        rule = struct.pack("=Qi", allowed, opened)
        _checked(_call(_ADD_RULE, descriptor, _PATH_BENEATH, rule, 0), f"allow {path}")
    finally:
        os.close(opened)


def _call(*arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    return int(ctypes.CDLL(None, use_errno=True).syscall(*words))


def _checked(result: int, doing: str) -> int:
    if result < 0:
        raise HostError(f"Landlock could not {doing}: {os.strerror(ctypes.get_errno())}")
    return result
