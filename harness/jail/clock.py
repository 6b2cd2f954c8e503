"""Moves the clock of recipe code, to show that the date does not reach a package."""

from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Job, Mount
from harness.errors import HostError
from harness.jail.jail import Jail
from harness.jail.jobs import ENV, Log

_FOLDER = "/opt/clock"
_UNPACK = "dpkg-deb --fsys-tarfile /mnt/clock.deb | tar -x --no-same-owner --wildcards --transform 's,.*/,,' '*MT.so.1'"


def with_clock(job: Job, jail: Jail, days: int, log: Log) -> Job:
    """libfaketime is mounted and not installed, so the build root stays what it was."""
    package = jail.for_port({}).package("libfaketime")

    def unpack(folder: Path) -> None:
        mounts = (Mount(jail.download([package], log)[0], "/mnt/clock.deb"), Mount(folder, _FOLDER, writable=True))
        said = bytearray()
        unpacking = Job(root=jail.base.root, argv=("sh", "-ec", _UNPACK), cwd=_FOLDER, env=ENV, mounts=mounts)
        if not jail.engine.run(unpacking, said.extend).ok:
            raise HostError(f"cannot unpack libfaketime: {said.decode(errors='replace').strip()}")

    env = {
        "LD_PRELOAD": f"{_FOLDER}/libfaketimeMT.so.1",
        "FAKETIME": f"{days * 86400 + 3723:+}",  # the time of day differs too
        # Files keep their real times, all of them, so that make and ninja still compare like with like.
        "NO_FAKE_STAT": "1",
        "FAKE_UTIME": "0",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    mount = Mount(jail.cache.obtain("clocks", package.sha256, unpack), _FOLDER)
    return replace(job, env=job.env | env, mounts=(*job.mounts, mount))
