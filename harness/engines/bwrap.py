"""bubblewrap: no daemon. A root is a stack of folders in the cache, joined by overlayfs."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from harness.engines import process
from harness.engines.identity import HOSTNAME, identity_mounts
from harness.engines.protocol import Exit, Job, Mount, Output, Root
from harness.errors import HostError
from harness.store.cache import Cache

MINIMUM = (0, 11)  # the first with overlays
UID = 1000
_MOUNT_POINTS = ("/opt", "/port", "/construction", "/mnt")
_INSTALL = "install bubblewrap 0.11 or later (`apt install bubblewrap` on Debian), or use Docker"


class Bubblewrap:
    name = "bwrap"
    guarantees_off: tuple[str, ...] = ()

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._program = shutil.which("bwrap") or ""
        if not self._program:
            raise HostError("bubblewrap is not installed", _INSTALL)
        self.version = subprocess.run([self._program, "--version"], capture_output=True, text=True).stdout.strip()
        if tuple(map(int, re.findall(r"\d+", self.version)[:2])) < MINIMUM:
            raise HostError(f"{self.version or 'this bubblewrap'} is too old: it has no overlays", _INSTALL)
        self._try_overlay()

    def _try_overlay(self) -> None:
        with self._cache.scratch() as folder:
            lower, upper, work = (str(folder / name) for name in ("lower", "upper", "work"))
            for path in (lower, upper, work):
                os.mkdir(path)
            argv = [self._program, "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc"]
            argv += ["--overlay-src", lower, "--overlay", upper, work, lower, self._program, "--version"]
            trial = subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if trial.returncode:
            hint = "allow user namespaces, keep HARNESS_CACHE on a local disk that is no overlay, or use Docker"
            raise HostError(f"bubblewrap cannot start a container here: {trial.stderr.strip()}", hint)

    @functools.cached_property
    def _identity(self) -> tuple[Mount, ...]:
        return identity_mounts(self._cache, UID, UID)

    def run(self, job: Job, output: Output) -> Exit:
        return process.supervise(self._as_builder(job, "--new-session"), job, output)

    def interact(self, job: Job) -> int:
        return process.interact(self._as_builder(job))  # in no new session, since job control needs the terminal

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
            user = ["--uid", "0", "--gid", "0", "--new-session", "--setenv", "FAKEROOTDONTTRYCHOWN", "1"]
            user += ["--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"]
            if not process.supervise(
                [*self._command(job, root, user, job.mounts), "fakeroot", *job.argv], job, output
            ).ok:
                return None
            return Root(key, (*job.root.layers, str(self._cache.put("roots", key, upper))))

    def remove_roots(self) -> int:
        return 0  # they are cache entries, and go as all others do

    def _as_builder(self, job: Job, *flags: str) -> list[str]:
        layers = job.root.layers
        root = [*_sources(job.root), "--ro-overlay", "/"] if len(layers) > 1 else ["--ro-bind", layers[0], "/"]
        user = ["--uid", str(UID), "--gid", str(UID), "--disable-userns", *flags]
        return [*self._command(job, root, user, (*self._identity, *job.mounts)), *job.argv]

    def _command(self, job: Job, root: list[str], user: list[str], mounts: tuple[Mount, ...]) -> list[str]:
        argv = [self._program, "--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL", *user]
        argv += [
            "--hostname",
            HOSTNAME,
            *root,
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            "--perms",
            "1777",
            "--tmpfs",
            "/tmp",
        ]
        used = [point for point in _MOUNT_POINTS if any(mount.target.startswith(point + "/") for mount in mounts)]
        for point in used:
            argv += ["--tmpfs", point]
        for mount in sorted(mounts, key=lambda mount: mount.target):
            argv += ["--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target]
        for point in used:
            argv += ["--remount-ro", point]
        if job.network:
            argv.append("--share-net")
            for path in ("/etc/resolv.conf", "/etc/hosts"):
                argv += ["--ro-bind-try", path, path]
        for name, value in job.env.items():
            argv += ["--setenv", name, value]
        return [*argv, "--chdir", job.cwd, "--"]


def _sources(root: Root) -> list[str]:
    return [word for layer in root.layers for word in ("--overlay-src", layer)]
