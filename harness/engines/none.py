"""The engine none: jobs run on this system itself. It is for a container that allows no other, and for a host's GPU."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from harness.engines import process
from harness.engines.copies import placed
from harness.engines.protocol import Exit, Job, Output, Root
from harness.errors import HostError
from harness.store.cache import Cache
from harness.store.files import remove_tree

UID = 64990  # in a range that Debian gives to nobody, so it owns no file
_OFF = (
    "recipe code has the network",
    "recipe code can read this system's files and processes",
    "the build root is this system, with whatever else is installed in it",
)
_TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm")


class NoEngine:
    name = "none"
    version = "no isolation"

    def __init__(self, cache: Cache) -> None:
        self._as_root = os.getuid() == 0
        self._bwrap = shutil.which("bwrap")
        if not self._as_root and not self._bwrap:
            hint = (
                "run as root in a container that can be thrown away; or install bubblewrap, which gives it those paths"
            )
            raise HostError("the engine none cannot make the fixed paths, such as /construction", hint)
        self.guarantees_off: tuple[str, ...] = (
            *_OFF,
            *(() if self._as_root else ("recipe code runs as the invoking user",)),
        )

    def run(self, job: Job, output: Output) -> Exit:
        with self._command(job) as argv:
            return process.supervise(argv, job, output)

    def interact(self, job: Job) -> int:
        with self._command(job) as argv:
            return process.interact(argv)

    @contextmanager
    def _command(self, job: Job) -> Iterator[list[str]]:
        command = ["/usr/bin/env", "-i", *(f"{name}={value}" for name, value in job.env.items()), *job.argv]
        if not self._as_root:
            yield [*self._view(job), *command]
            return
        groups = {path.stat().st_gid for path in Path("/dev").glob("dri/*")} - {0}  # those that may use a GPU
        keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")), str(os.getpid())]
        with placed(job.mounts, UID):
            try:
                yield [*keeper, str(UID), " ".join(map(str, groups)), job.cwd, *command]
            finally:
                _forget_temporary_files()

    def _view(self, job: Job) -> list[str]:
        """An ordinary user sees the host as it is, devices included, with the job's mounts added."""
        argv = [str(self._bwrap), "--die-with-parent", "--unshare-pid"]
        own = {"/proc", "/tmp", "/port", "/construction", "/mnt", "/opt"}
        for path in (*Path("/").iterdir(), *Path("/opt").glob("*")):
            if str(path) not in own and not any(
                Path(mount.target).is_relative_to(path) for mount in job.mounts if path.parent.name
            ):
                argv += ["--dev-bind-try" if path.name == "dev" else "--ro-bind-try", str(path), str(path)]
        argv += ["--proc", "/proc", "--tmpfs", "/tmp"]
        for mount in sorted(job.mounts, key=lambda mount: mount.target):
            argv += ["--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target]
        return [*argv, "--chdir", job.cwd, "--"]

    def import_base(self, key: str, tarball: Path) -> NoReturn:
        raise HostError("the engine none has no base system but this one")

    def find_layer(self, parent: Root, key: str) -> None:
        return None

    def make_layer(self, key: str, job: Job, output: Output) -> NoReturn:
        raise HostError("the engine none has no layers")

    def remove_roots(self) -> int:
        return 0


def _forget_temporary_files() -> None:
    """Each job starts with none of an earlier one's, as in a container."""
    for path in (path for folder in _TEMPORARY for path in Path(folder).glob("*")):
        with suppress(FileNotFoundError):
            if path.lstat().st_uid == UID:
                remove_tree(path)
