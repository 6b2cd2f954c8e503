"""Podman's program, and a service of it that belongs to one run of the harness and ends with it."""

import os
import shutil
import subprocess
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

from harness.engines.namespaces import why_forbidden
from harness.errors import HostError
from harness.interrupt import pause
from harness.store.cache import Cache

# Standard input closes however the harness ends. If it has not said goodbye, it may have left containers.
_KEEPER = """label=$1; shift
"$@" system service --time=0 unix:///proc/self/cwd/socket </dev/null & service=$!
exec 3<&0
{ read -r _ <&3; said=$?; kill $service; exit $said; } & wait $service; : > ended; wait $! ||
  { cd /; exec "$@" rm --force --time=0 --filter "label=$label"; }"""
_POLICY = "containers/policy.json"


class Program:
    def __init__(self, cache: Cache) -> None:
        if not (path := shutil.which("podman")):
            raise HostError("Podman is not installed", "apt install podman")
        self._path = path
        # A job has no network of Podman's making, and the folder for those may be another user's.
        self.argv = [path, "--log-level=error", f"--network-config-dir={cache.mutable('podman', 'networks')}"]
        self.argv.append("--default-mounts-file=/dev/null")  # or a job would get the host's subscription keys
        # Its helpers may lie beside it. A job's folders are this machine's, so another machine's Podman is of no use.
        self.env = {
            name: value for name, value in os.environ.items() if name not in ("CONTAINER_HOST", "CONTAINER_CONNECTION")
        }
        self.env["PATH"] = os.pathsep.join((*os.get_exec_path(), os.path.dirname(path), os.defpath))

    def run(self, doing: str, *words: str) -> str:
        done = subprocess.run(
            [*self.argv, *words],
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise self.failure(doing, done.stderr)
        return done.stdout

    def failure(self, doing: str, said: str) -> HostError:
        message = f"Podman could not {doing}: {' '.join(said.strip().splitlines()[-3:])}"
        forbidden = why_forbidden(self._path, message) if doing == "start" else None
        return forbidden or HostError(message)

    def policy(self) -> list[str]:
        """Podman looks for its policy on signatures in two places. An installation under a prefix has it in a third."""
        own = Path(self._path).resolve().parents[1] / "etc" / _POLICY
        usual = (Path.home() / ".config" / _POLICY, Path("/etc") / _POLICY)
        return [f"--signature-policy={own}"] if own.exists() and not any(map(os.path.exists, usual)) else []


class Service:
    """Its socket lies in the cache, which no other user can enter."""

    def __init__(self, program: Program, cache: Cache, label: str) -> None:
        held = ExitStack()
        weakref.finalize(self, held.close)
        folder = held.enter_context(cache.scratch())
        # Podman would hand the proxy variables, which may hold a password, to each container.
        env = {name: value for name, value in program.env.items() if not name.lower().endswith("_proxy")}
        with (folder / "log").open("wb") as log:
            argv = ["/bin/sh", "-c", _KEEPER, "sh", label, *program.argv]
            keeper = subprocess.Popen(
                argv, cwd=folder, env=env, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
            )
        held.callback(_dismiss, keeper)
        held.callback(os.close, descriptor := os.open(folder, os.O_PATH))
        self.address = f"unix:///proc/self/fd/{descriptor}/socket"  # the cache's own path may be too long for a socket
        while not (folder / "socket").exists():
            if (folder / "ended").exists() or keeper.poll() is not None:
                raise program.failure("start", (folder / "log").read_text(errors="replace"))
            pause(0.01)


def _dismiss(keeper: subprocess.Popen[bytes]) -> None:
    with suppress(subprocess.TimeoutExpired):
        keeper.communicate(b"\n", timeout=30)
