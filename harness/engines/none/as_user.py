"""As an ordinary user: bubblewrap makes a container whose root is the part of this system that a job may see."""

import os
import shutil
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from harness.engines import process
from harness.engines.bwrap_command import UID, as_builder, find_program, launch
from harness.engines.identity import identity_mounts
from harness.engines.namespaces import why_forbidden
from harness.engines.none import visible
from harness.engines.protocol import Job, Mount, Root
from harness.errors import HostError
from harness.store.cache import Cache
from harness.store.files import digest, walk

_HINT = "run as root in a container that can be thrown away; or install bubblewrap, and allow user namespaces"


class AsUser:
    unavoidable: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()

    def __init__(self, cache: Cache) -> None:
        if not (program := find_program()):
            raise HostError("the engine none cannot make the fixed paths, such as /construction", _HINT)
        self._program = program
        system = visible.system_paths(cache.top)
        links = [path for path in system if path.is_symlink() and not path.is_relative_to("/opt")]
        self._links = [word for path in links for word in ("--symlink", os.readlink(path), path)]
        own = [path for path in (*system, *visible.driver_files()) if path not in links]
        self._mounts = (
            *(Mount(path, str(path)) for path in own),
            Mount(_copy_of_settings(cache), "/etc"),
            *identity_mounts(cache, UID, UID),
        )
        self._devices = [word for path in visible.gpu_devices() for word in ("--dev-bind-try", path, path)]
        said, trial = bytearray(), Job(root=Root("none", ()), argv=("/bin/true",))
        with self.launch(trial) as command:
            if not process.supervise(command, trial, said.extend).ok:
                reason = said.decode(errors="replace").strip()
                message = f"the engine none needs bubblewrap for an ordinary user: {reason}"
                raise why_forbidden(program.path, message) or HostError(message, _HINT)

    def launch(self, job: Job) -> AbstractContextManager[process.Launch]:
        last = [*map(str, self._devices), *as_builder(self._program), "--remount-ro", "/"]
        return launch(self._program, job, list(map(str, self._links)), self._mounts, last)


def _copy_of_settings(cache: Cache) -> Path:
    """One mount of a copy costs a job less than hundreds of the files themselves."""
    states = {}
    for top in visible.settings():
        with suppress(OSError):
            for path in [top / name for name, _ in walk(top)] if top.is_dir() else [top]:
                if path.is_symlink() or (path.is_file() and os.access(path, os.R_OK)):
                    states[str(path)] = path.lstat().st_ctime_ns

    def copy(folder: Path) -> None:
        for path in states:
            (target := folder / os.path.relpath(path, "/etc")).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target, follow_symlinks=False)
        for name in ("passwd", "group", "resolv.conf", "hosts"):  # other mounts go here
            (folder / name).touch()

    return cache.obtain("settings", digest(states), copy)
