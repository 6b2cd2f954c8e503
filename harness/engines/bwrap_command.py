"""The bubblewrap command for a job, on whatever root its caller lays out."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from harness.engines.identity import HOSTNAME
from harness.engines.limits import allowance, process_backstop
from harness.engines.own_temporary import TEMPORARY, OwnTemporary
from harness.engines.process import DEFAULT_SIGNALS, Launch
from harness.engines.protocol import Job, Mount

UID = 1000
_MOUNT_POINTS = ("/opt", "/port", "/construction", "/mnt")


class Program(Struct, frozen=True):
    path: str
    version: str

    def at_least(self, *wanted: int) -> bool:
        return tuple(map(int, re.findall(r"\d+", self.version)[:2])) >= wanted


def find_program() -> Program | None:
    if not (path := shutil.which("bwrap")):
        return None
    return Program(path, subprocess.run([path, "--version"], capture_output=True, text=True).stdout.strip())


def as_builder(program: Program) -> list[str]:
    """The last flags for recipe code. /dev is a folder in memory that has no limit, so nothing may be put there."""
    flags = ["--uid", str(UID), "--gid", str(UID), "--remount-ro", "/dev"]
    return [*flags, "--disable-userns"] if program.at_least(0, 8) else flags


@contextmanager
def launch(
    program: Program,
    job: Job,
    root: Sequence[str],
    mounts: Sequence[Mount],
    last: Sequence[str],
    *disks: Path,
    before: Sequence[str] = (),
) -> Iterator[Launch]:
    """`root` makes the root, `mounts` go beneath the job's own, and `last` follows them all.

    `before` is a command that starts bubblewrap as its child.
    """
    argv = [program.path, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    argv += ["--hostname", HOSTNAME, *root, "--dev", "/dev", "--proc", "/proc"]
    size = ["--size", str(allowance(job.limits).temporary)] if program.at_least(0, 7) else []
    for folder in TEMPORARY:
        argv += ["--perms", "1777", *size, "--tmpfs", folder]
    argv += _mounting((*mounts, *job.mounts))
    if job.network:
        argv.append("--share-net")
        for path in ("/etc/resolv.conf", "/etc/hosts"):
            argv += ["--ro-bind-try", path, path]
    for name, value in job.env.items():
        argv += ["--setenv", name, value]
    argv += [*last, "--chdir", job.cwd, "--"]
    if os.getuid():  # it is set inside, where only the job's own processes count
        argv += ["/usr/bin/prlimit", f"--nproc={process_backstop(job.limits)}", "--"]
    with ExitStack() as opened:
        written = [*disks, *(mount.source for mount in job.mounts if mount.writable)]
        yield Launch([*before, *argv, *DEFAULT_SIGNALS, *job.argv], written, OwnTemporary(opened, 2 if before else 1))


def _mounting(mounts: Sequence[Mount]) -> Iterator[str]:
    used = [point for point in _MOUNT_POINTS if any(mount.target.startswith(point + "/") for mount in mounts)]
    for point in used:
        yield from ("--tmpfs", point)
    for mount in sorted(mounts, key=lambda mount: mount.target):
        yield from ("--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target)
    for point in used:
        yield from ("--remount-ro", point)
