"""What a job may use when nobody has said, and the words for a job that used more."""

import functools
import os
import resource
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from harness.engines.protocol import Exit, Limits

_CONTROL_GROUPS = Path("/sys/fs/cgroup")
_DISK_RESERVE = 1 << 30


class Allowance(Struct, frozen=True):
    """A job's limits, with the defaults filled in."""

    memory: int
    processes: int  # threads count, as they do for the kernel

    @property
    def temporary(self) -> int:
        """For /tmp, and as much for /dev/shm. They are held in memory, so they grow with it."""
        return max(1, self.memory // 2 >> 20) << 20


class Overrun(Struct, frozen=True):
    reason: str
    remedy: str
    blames_host: bool = False  # the job may be sound, so this is no verdict on it


def allowance(limits: Limits) -> Allowance:
    default = _default_allowance()
    return Allowance(limits.memory or default.memory, limits.processes or default.processes)


def process_backstop(limits: Limits) -> int:
    """For RLIMIT_NPROC, which stops a flood that outruns the guard. It binds ordinary users only.

    It lies above the limit, so that the guard can name the reason, and since the user's other processes may count.
    """
    wanted = max(allowance(limits).processes, _default_allowance().processes) + 256
    most = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    return wanted if most == resource.RLIM_INFINITY else min(wanted, most)


def disk_reserve(free: int) -> int:
    """The bytes that a job must leave free on a disk that had `free` when it started."""
    return min(_DISK_RESERVE, free // 8)


def overrun(ended: Exit, limits: Limits) -> Overrun | None:
    """Why a job that had these limits was stopped, and what to do about it. None if it passed no limit."""
    allowed = allowance(limits)

    def raised_by(reason: str, setting: str) -> Overrun:
        return Overrun(reason, f"if it needs more, raise {setting}")

    match ended.limit:
        case None:
            return None
        case "seconds":
            return raised_by(f"timed out after {limits.seconds:g} seconds", "`timeout:` or --timeout")
        case "silence":
            return raised_by(f"stopped after {limits.silence:g} seconds with no output", "`silence:` or --silence")
        case "output":
            return raised_by(f"stopped after {limits.output:,} bytes of output", "--max-output")
        case "memory":
            return raised_by(f"out of memory at the limit of {allowed.memory:,} bytes", "--memory")
        case "processes":
            return raised_by(f"passed the limit of {allowed.processes:,} processes and threads", "--processes")
        case "temporary":
            reason = f"filled /tmp or /dev/shm to the limit of {allowed.temporary:,} bytes"
            return raised_by(reason, "--memory, of which each may take half")
        case "disk":
            remedy = "run `harness gc`, or set HARNESS_CACHE to a folder on a larger disk"
            return Overrun('stopped just short of "No space left on device"', remedy, blames_host=True)


@functools.cache
def _default_allowance() -> Allowance:
    """A quarter of the machine, or of the container that the harness runs in, is left for everything else."""
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    memory = min([installed, *_own_limits("memory", "memory.max", "memory.limit_in_bytes")]) * 3 // 4
    # There may be a test on each core, and a software driver starts about a hundred threads in each.
    wanted = max(4096, 256 * (os.cpu_count() or 1))
    return Allowance(memory, min([wanted, *(limit * 3 // 4 for limit in _own_limits("pids", "pids.max"))]))


def _own_limits(controller: str, *names: str) -> list[int]:
    """What the control groups of this process, of either version, and those above them allow."""
    found = []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers in ("", controller):
                own = Path(path.lstrip("/"))
                for file in (folder / name for folder in (own, *own.parents) for name in names):
                    with suppress(OSError, ValueError):  # "max" stands for no limit
                        found.append(int((_CONTROL_GROUPS / controllers / file).read_text()))
    return found
