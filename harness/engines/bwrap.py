"""bubblewrap: no daemon. A root is a stack of folders in the cache, joined by overlayfs."""

import functools
import os
import subprocess
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec.structs import replace

from harness.engines import process
from harness.engines.bwrap_command import UID, as_builder, find_program, launch
from harness.engines.identity import identity_mounts
from harness.engines.protocol import Exit, Job, Mount, Output, Root
from harness.errors import HostError
from harness.store.cache import Cache

MINIMUM = (0, 11)  # the first with overlays
_INSTALL = "install bubblewrap 0.11 or later (`apt install bubblewrap` on Debian), or use Docker"


class Bubblewrap:
    name = "bwrap"
    guarantees_off: tuple[str, ...] = ()

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        if not (program := find_program()):
            raise HostError("bubblewrap is not installed", _INSTALL)
        self._program, self.version = program, program.version
        if not program.at_least(*MINIMUM):
            raise HostError(f"{self.version or 'this bubblewrap'} is too old: it has no overlays", _INSTALL)
        self._try_overlay()

    def _try_overlay(self) -> None:
        with self._cache.scratch() as folder:
            lower, upper, work = (str(folder / name) for name in ("lower", "upper", "work"))
            for path in (lower, upper, work):
                os.mkdir(path)
            bwrap = self._program.path
            argv = [bwrap, "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc"]
            argv += ["--overlay-src", lower, "--overlay", upper, work, lower, bwrap, "--version"]
            trial = subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if trial.returncode:
            hint = "allow user namespaces, keep HARNESS_CACHE on a local disk that is no overlay, or use Docker"
            raise HostError(f"bubblewrap cannot start a container here: {trial.stderr.strip()}", hint)

    @functools.cached_property
    def _identity(self) -> tuple[Mount, ...]:
        return identity_mounts(self._cache, UID, UID)

    def run(self, job: Job, output: Output) -> Exit:
        with self._as_builder(job) as command:
            return process.supervise(command, job, output)

    def interact(self, job: Job) -> int:
        with self._as_builder(process.with_own_terminal(job)) as command:
            return process.interact(command, job)

    def import_base(self, key: str, tarball: Path) -> Root:
        def unpack(folder: Path) -> None:
            argv = ["tar", "-xf", str(tarball), "-C", str(folder), "--no-same-owner", "--no-same-permissions"]
            done = subprocess.run([*argv, "--exclude=./dev/*"], capture_output=True, text=True, umask=0o022)
            if done.returncode:
                raise HostError(f"cannot unpack the base system: {done.stderr.strip()[:400]}")

        return Root(key, (str(self._cache.obtain("roots", key, unpack)),))

    def find_layer(self, parent: Root, key: str) -> Root | None:
        folder = self._cache.find("roots", key)
        return Root(key, (*parent.layers, str(folder))) if folder else None

    def make_layer(self, key: str, job: Job, output: Output) -> Root | None:
        with self._cache.scratch() as upper, self._cache.scratch() as work:
            root = [*_sources(job.root), "--overlay", str(upper), str(work), "/"]
            # Only one id is mapped, so fakeroot stands in where a package gives a file to another group.
            user = ["--uid", "0", "--gid", "0", "--setenv", "FAKEROOTDONTTRYCHOWN", "1"]
            user += ["--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"]
            job = replace(job, argv=("fakeroot", *job.argv))
            with launch(self._program, job, root, (), user, upper) as command:
                if not process.supervise(command, job, output).ok:
                    return None
            return Root(key, (*job.root.layers, str(self._cache.put("roots", key, upper))))

    def remove_roots(self) -> int:
        return 0  # they are cache entries, and go as all others do

    def _as_builder(self, job: Job) -> AbstractContextManager[process.Launch]:
        layers = job.root.layers
        root = [*_sources(job.root), "--ro-overlay", "/"] if len(layers) > 1 else ["--ro-bind", layers[0], "/"]
        return launch(self._program, job, root, self._identity, as_builder(self._program))


def _sources(root: Root) -> list[str]:
    return [word for layer in root.layers for word in ("--overlay-src", layer)]
