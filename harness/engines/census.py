"""The processes of one job, from /proc.

A census is taken many times a second, so it reads only what is new or the job's; a general library would read every
process of the machine each time.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from harness.errors import HostError

_FIGURE = re.compile(rb"^(PPid|Threads|VmRSS|VmSwap|RssFile|RssShmem|Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)", re.M)


class Process(Struct, frozen=True):
    """The sizes leave out mapped files, which the kernel can drop, and address space that was only reserved."""

    pid: int
    parent: int
    threads: int
    private: int
    shared: int


class Census:
    """It is made before the job starts."""

    def __init__(self) -> None:
        if os.path.realpath("/proc/self") != f"/proc/{os.getpid()}":
            hint = "mount /proc for this process's own namespace, or use Docker"
            raise HostError("a job's memory and processes cannot be limited, since /proc does not show them", hint)
        self._strangers = set(_listed().items())

    def take(self, top: int) -> list[Process]:
        """The descendants of `top`. Orphans stay among them, since each engine has a process that adopts them."""
        listed = _listed()
        self._strangers &= listed.items()
        children: dict[int, list[Process]] = {}
        for pid, _ in listed.items() - self._strangers:
            if pid != top and (process := _read(pid)):
                children.setdefault(process.parent, []).append(process)

        def descendants(parents: list[int]) -> list[Process]:
            found = [child for parent in parents for child in children.pop(parent, ())]
            for process in found:
                found += children.pop(process.pid, ())
            return found

        own = descendants([top])
        # One whose parent has just ended is neither, and is read again the next time.
        others = descendants([0, *(pid for pid, _ in self._strangers)])
        self._strangers.update((process.pid, listed[process.pid]) for process in others)
        return own


def fair_share(process: Process) -> Process:
    """With each page divided among the processes that share it. That is slow to find, and may be hidden."""
    with _as_owner_of(process.pid):
        figures = _figures(f"/proc/{process.pid}/smaps_rollup")
    if b"Pss_Anon" not in figures:
        return _read(process.pid) or Process(process.pid, process.parent, 0, 0, 0)
    private = figures[b"Pss_Anon"] + figures[b"SwapPss"]
    return Process(process.pid, process.parent, process.threads, private << 10, figures[b"Pss_Shmem"] << 10)


@contextmanager
def _as_owner_of(pid: int) -> Iterator[None]:
    """In a container, even root may not look into another user's process. These calls change this thread alone."""
    import ctypes

    libc = ctypes.CDLL(None)
    try:
        with suppress(OSError):
            owner = os.stat(f"/proc/{pid}")
            libc.setfsgid(owner.st_gid)
            libc.setfsuid(owner.st_uid)
        yield
    finally:
        libc.setfsuid(os.geteuid())
        libc.setfsgid(os.getegid())


def _listed() -> dict[int, int]:
    """Each process id with its inode, which tells a process from an earlier one of that id."""
    with os.scandir("/proc") as entries:
        return {int(entry.name): entry.inode() for entry in entries if entry.name.isdigit()}


def _read(pid: int) -> Process | None:
    if not (figures := _figures(f"/proc/{pid}/status")):
        return None
    resident, swapped, files, shared = (figures.get(name, 0) for name in (b"VmRSS", b"VmSwap", b"RssFile", b"RssShmem"))
    private = resident + swapped - files - shared
    return Process(pid, figures[b"PPid"], figures.get(b"Threads", 1), private << 10, shared << 10)


def _figures(path: str) -> dict[bytes, int]:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return {name: int(value) for name, value in _FIGURE.findall(file.read())}
    return {}
