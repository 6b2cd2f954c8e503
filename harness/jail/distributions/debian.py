"""Debian: a base system made with mmdebstrap, and packages from apt."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from harness.credentials import without_credentials
from harness.engines.identity import HOSTNAME
from harness.engines.protocol import Engine, Root
from harness.errors import HostError
from harness.jail.providers.apt.commands import DEBIAN_KEYRING, Apt, Repository
from harness.jail.providers.apt.settings import NETWORK_HINT, host_settings
from harness.store.cache import Cache
from harness.text import read_text

TOOLS = ("ccache", "fakeroot", "patch")
# mmdebstrap copies the host's names, mirror and proxy into the system. None of them may reach recipe code.
_FORGET_HOST = f"""cd "$1"; mkdir -p port construction
rm -f etc/resolv.conf etc/hostname etc/apt/apt.conf.d/99mmdebstrap etc/apt/auth.conf
: > etc/resolv.conf; rm -rf usr/local/*
echo {HOSTNAME} > etc/hostname; echo 127.0.0.1 localhost {HOSTNAME} > etc/hosts"""

# Its apt reads the new system's settings alone. The logins travel in a variable, since anyone may read arguments.
_LOGINS = "HARNESS_APT_LOGINS"
_LOG_IN = f'umask 077; printf %s "${_LOGINS}" > "$1"/etc/apt/auth.conf'
# The run waits for these downloads. On a slow line it fetches the rest itself, each when it is needed.
_AHEAD = """export APT_CONFIG="$MMDEBSTRAP_APT_CONFIG"
apt() {{ timeout --foreground 20 apt-get -qq -o APT::Cmd::Pattern-Only=true "$@"; }}
apt update && apt --download-only install {installed} &&
  cd "$1"/var/cache/apt/archives && apt download {alone} || :"""


class Debian(Struct, frozen=True):
    name: str  # of its suite
    newest: str | None = None
    tools: tuple[str, ...] = TOOLS
    bootstrapper: str = "mmdebstrap"

    @property
    def title(self) -> str:
        return f"Debian {self.name}"

    @property
    def image(self) -> str:
        return f"debian:{self.name}"

    @property
    def key(self) -> str:
        return self.name

    def provider(self, engine: Engine, cache: Cache, base: Root) -> Apt:
        suites = tuple(dict.fromkeys((self.name, self.newest or self.name)))
        return Apt(engine, cache, base, Repository(self.title, suites, "main", DEBIAN_KEYRING))

    def bootstrap(self, tarball: Path, downloads: Path | None = None) -> None:
        if not shutil.which(self.bootstrapper):
            hint = f"`apt install mmdebstrap`; or add --engine docker, which then takes the image {self.image}"
            raise HostError("mmdebstrap, which makes the base system, is not installed", hint)
        # Through standard output, since an ordinary user's mmdebstrap works under ids that cannot enter the cache.
        with tarball.open("wb") as file:
            done = subprocess.run(
                self._command(self._base_flags(downloads), "-"),
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.PIPE,
                cwd="/",
                umask=0o022,
            )
        if done.returncode:
            said = without_credentials(done.stderr.decode(errors="replace")).splitlines()
            errors = [line for line in said if line.startswith(("E:", "Err:"))] or said[-10:]
            ids = (
                "; an ordinary user also needs uidmap and a line in /etc/subuid and /etc/subgid" if os.getuid() else ""
            )
            unsigned = any(word in line for line in said for word in ("NO_PUBKEY", "Missing key"))
            hint = NETWORK_HINT + ids
            if unsigned or not os.path.exists(DEBIAN_KEYRING):
                hint = f"install a debian-archive-keyring that has the key of {self.title}; or {hint}"
            raise HostError("mmdebstrap failed:\n" + "\n".join(errors[:10]), hint)

    @contextmanager
    def fetching_ahead(
        self, installed: Sequence[str], alone: Sequence[str], folder: Path
    ) -> Iterator[Callable[[], object]]:
        """A second mmdebstrap sets up the host's apt for it, and installs nothing."""
        if not shutil.which(self.bootstrapper):
            yield lambda: None
            return
        flags = ["--variant=custom", "--skip=update", "--skip=cleanup", f"--setup-hook={_copying_out(folder)}"]
        flags.insert(0, "--setup-hook=" + _AHEAD.format(installed=shlex.join(installed), alone=shlex.join(alone)))
        argv, none = self._command(flags, os.devnull), subprocess.DEVNULL
        process = subprocess.Popen(
            argv, env=_environment(), stdin=none, stdout=none, stderr=none, cwd="/", umask=0o022, process_group=0
        )
        try:
            yield process.wait
        finally:
            if process.poll() is None:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGTERM)
                process.wait()

    def _base_flags(self, downloads: Path | None) -> list[str]:
        flags = ["--variant=apt", "--format=tar", f"--include={','.join(self.tools)}", "--dpkgopt=force-unsafe-io"]
        flags += ["--skip=essential/unlink", f"--customize-hook={_copying_out(downloads)}"] if downloads else []
        flags += [f"--customize-hook={_FORGET_HOST}"]
        if host_settings().mirror:
            flags += ['--customize-hook=rm -f "$1"/etc/apt/sources.list "$1"/etc/apt/sources.list.d/*']
        return flags

    def _command(self, flags: list[str], target: str) -> list[str]:
        settings = host_settings()
        argv = [self.bootstrapper, '--aptopt=Acquire::Retries "3"']
        argv += [f"--aptopt={option}" for option in settings.options]
        if settings.certificates and os.environ.get("SSL_CERT_FILE"):
            argv += [f'--aptopt=Acquire::https::CaInfo "{settings.certificates.absolute()}"']
        argv += [f"--setup-hook={_LOG_IN}"] if settings.logins else []
        mirror = [settings.mirror.replace("file:", "copy:", 1)] if settings.mirror else []
        return [*argv, *flags, self.name, target, *mirror]


def _environment() -> dict[str, str]:
    return os.environ | {_LOGINS: "\n".join(map(read_text, host_settings().logins))}


def _copying_out(folder: Path) -> str:
    return f"sync-out /var/cache/apt/archives {shlex.quote(str(folder))}"
