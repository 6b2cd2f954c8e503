"""Debian: a base system made with mmdebstrap, and packages from apt."""

import os
import shutil
import subprocess
from pathlib import Path

from msgspec import Struct

from harness.credentials import without_credentials
from harness.engines.identity import HOSTNAME
from harness.engines.protocol import Engine, Root
from harness.errors import HostError
from harness.jail.providers.apt.commands import DEBIAN_KEYRING, Apt, Repository
from harness.jail.providers.apt.settings import NETWORK_HINT, host_settings
from harness.store.cache import Cache

# mmdebstrap copies the host's names, mirror and proxy into the system. None of them may reach recipe code.
_FORGET_HOST = f"""cd "$1"; mkdir -p port construction
rm -f etc/resolv.conf etc/hostname etc/apt/apt.conf.d/99mmdebstrap; : > etc/resolv.conf; rm -rf usr/local/*
echo {HOSTNAME} > etc/hostname; echo 127.0.0.1 localhost {HOSTNAME} > etc/hosts"""


class Debian(Struct, frozen=True):
    name: str  # the release's code name
    tools: tuple[str, ...] = ("ccache", "fakeroot", "patch")
    bootstrapper: str = "mmdebstrap"

    @property
    def title(self) -> str:
        return f"Debian {self.name}"

    @property
    def image(self) -> str:
        return f"debian:{self.name}"

    @property
    def backports(self) -> str:
        return f"{self.name}-backports"

    def provider(self, engine: Engine, cache: Cache, base: Root) -> Apt:
        return Apt(engine, cache, base, Repository(self.title, (self.name, self.backports), "main", DEBIAN_KEYRING))

    def bootstrap(self, tarball: Path) -> None:
        if not shutil.which(self.bootstrapper):
            hint = f"`apt install mmdebstrap`; or, with Docker, give --base-image {self.image}"
            raise HostError("mmdebstrap, which makes the base system, is not installed", hint)
        # Through standard output, since an ordinary user's mmdebstrap works under ids that cannot enter the cache.
        with tarball.open("wb") as file:
            done = subprocess.run(
                self._command(), stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE, cwd="/", umask=0o022
            )
        if done.returncode:
            said = without_credentials(done.stderr.decode(errors="replace")).splitlines()
            errors = [line for line in said if line.startswith(("E:", "Err:"))] or said[-10:]
            ids = (
                "; an ordinary user also needs uidmap and a line in /etc/subuid and /etc/subgid" if os.getuid() else ""
            )
            raise HostError("mmdebstrap failed:\n" + "\n".join(errors[:10]), NETWORK_HINT + ids)

    def _command(self) -> list[str]:
        settings = host_settings()
        argv = [self.bootstrapper, "--variant=apt", "--format=tar", f"--include={','.join(self.tools)}"]
        argv += ["--dpkgopt=force-unsafe-io", '--aptopt=Acquire::Retries "3"']
        argv += [f"--aptopt={option}" for option in settings.options]
        argv += [f"--customize-hook={_FORGET_HOST}"]
        if settings.mirror:
            argv += ['--customize-hook=rm -f "$1"/etc/apt/sources.list "$1"/etc/apt/sources.list.d/*']
        return [*argv, self.name, "-", *([settings.mirror.replace("file:", "copy:", 1)] if settings.mirror else [])]


TRIXIE = Debian("trixie")
