"""As root, in a container that allows no other: the job runs as a user of its own, under seccomp and Landlock."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.engines.limits import process_backstop
from harness.engines.none import landlock, visible
from harness.engines.none.copies import exclusive_paths, placed
from harness.engines.none.seccomp import network_filter
from harness.engines.none.temporary import FOLDERS, SharedTemporary, forget_files
from harness.engines.process import DEFAULT_SIGNALS, Launch
from harness.engines.protocol import Job
from harness.store.cache import Cache

UID = 64990  # in a range that Debian gives to nobody, so it owns no file
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts")


class AsRoot:
    unavoidable = ("recipe code can see the names and arguments of this system's processes",)

    def __init__(self, cache: Cache) -> None:
        self._cache, known = cache, landlock.version()
        # A job's files are copied to /usr/local, so from now on this process must find no program there.
        folders = (folder for folder in os.get_exec_path() if not Path(folder).resolve().is_relative_to("/usr/local"))
        os.environ["PATH"] = os.pathsep.join(folders)
        self._guards_sockets = known >= landlock.GUARDS_SOCKETS
        self._filter = network_filter(unix_sockets=self._guards_sockets)
        self._exposed: list[Path] | None = None  # what Landlock leaves open, or None without it
        with exclusive_paths(), ExitStack() as undo:  # so that no manifest is one that a port has installed
            named = visible.driver_files()
            self._drivers = [*named, *(path.resolve() for path in named)]
            if known >= landlock.MINIMUM:
                self._exposed = SharedTemporary(UID, self._drivers, (), undo).close_others()
        gaps = [] if self._filter else ["recipe code has the network"]
        if self._exposed is None:
            gaps.append("recipe code can read this system's files, where every user can")
        self.gaps = (*gaps, *(f"recipe code can read {path}" for path in self._exposed or ()))

    @contextmanager
    def launch(self, job: Job) -> Iterator[Launch]:
        """A job that has the network is the harness's own call of apt, which needs the system's settings for it."""
        with placed(job.mounts, UID) as made, ExitStack() as undo:
            forget_files(UID)  # those of a job whose harness was killed
            undo.callback(forget_files, UID)
            written = [Path(mount.target) for mount in job.mounts if mount.writable]
            exposed = None if job.network else self._exposed
            temporary = SharedTemporary(UID, self._drivers, exposed, undo)
            temporary.used([])
            rules = []
            if exposed is not None:
                rules.append(undo.enter_context(landlock.ruleset(self._rights(made, written))))
            asks = job.own_sockets and bool(self._filter) and not (job.network or self._guards_sockets)
            program = network_filter(unix_sockets=False, ask_keeper=True) if asks else self._filter
            keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")), str(os.getpid())]
            keeper += ["asks" * asks, str(UID), " ".join(map(str, _gpu_groups())), str(process_backstop(job.limits))]
            keeper += ["".join(map(str, rules)), "" if job.network else (program or b"").hex(), job.cwd]
            variables = {"GIT_CONFIG_NOSYSTEM": "1"} | job.env  # git gives up on a file that it sees and may not read
            command = [*DEFAULT_SIGNALS, "-i", *(f"{name}={value}" for name, value in variables.items()), *job.argv]
            yield Launch([*keeper, *command], [*written, FOLDERS[0]], temporary, tuple(rules))

    def _rights(self, mounted: Sequence[Path], writable: Sequence[Path]) -> dict[Path, int]:
        system = [*visible.system_paths(self._cache.top), *visible.settings(), Path("/etc/passwd"), Path("/etc/group")]
        # NVIDIA's driver names its threads through /proc, and gives up if it cannot.
        devices = [Path("/proc"), *(Path("/dev", name) for name in _DEVICES), *visible.gpu_devices()]
        manifests = {
            path.parent for path in self._drivers if path.suffix == ".json"
        }  # the loader may be given the folder
        return (
            dict.fromkeys([Path("/etc"), Path("/dev"), *manifests], landlock.LIST)
            | dict.fromkeys([*system, *mounted, *self._drivers], landlock.READ)
            | dict.fromkeys(devices, landlock.USE)
            | dict.fromkeys([*(folder.resolve() for folder in FOLDERS), *writable], landlock.WRITE)
        )


def _gpu_groups() -> set[int]:
    return {path.stat().st_gid for top in visible.gpu_devices() for path in (top, *top.glob("*"))} - {0}
