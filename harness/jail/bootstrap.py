"""Make the base system with mmdebstrap."""

import os
import shutil
import subprocess
from pathlib import Path

from harness.credentials import without_credentials
from harness.engines.identity import HOSTNAME
from harness.errors import HostError
from harness.jail.apt import NETWORK_HINT
from harness.jail.apt_settings import SUITE, host_settings

TOOLS = ("ccache", "fakeroot", "patch")
TARBALL = "base.tar"
# mmdebstrap copies the host's names, mirror and proxy into the system. None of them may reach recipe code.
_FORGET_HOST = f"""cd "$1"; mkdir -p port construction
rm -f etc/resolv.conf etc/hostname etc/apt/apt.conf.d/99mmdebstrap; : > etc/resolv.conf; rm -rf usr/local/*
echo {HOSTNAME} > etc/hostname; echo 127.0.0.1 localhost {HOSTNAME} > etc/hosts"""


def bootstrap(folder: Path) -> None:
    if not shutil.which("mmdebstrap"):
        hint = "`apt install mmdebstrap`; or, with Docker, give --base-image debian:trixie"
        raise HostError("mmdebstrap, which makes the base system, is not installed", hint)
    settings = host_settings()
    argv = ["mmdebstrap", "--variant=apt", "--format=tar", f"--include={','.join(TOOLS)}"]
    argv += ["--dpkgopt=force-unsafe-io", '--aptopt=Acquire::Retries "3"', *(f"--aptopt={o}" for o in settings.options)]
    argv += [f"--customize-hook={_FORGET_HOST}"]
    if settings.mirror:
        argv += ['--customize-hook=rm -f "$1"/etc/apt/sources.list "$1"/etc/apt/sources.list.d/*']
    argv += [SUITE, "-", *([settings.mirror.replace("file:", "copy:", 1)] if settings.mirror else [])]
    # Through standard output, since an ordinary user's mmdebstrap works under ids that cannot enter the cache.
    with (folder / TARBALL).open("wb") as tarball:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, stdout=tarball, stderr=subprocess.PIPE, cwd="/", umask=0o022
        )
    if done.returncode:
        said = without_credentials(done.stderr.decode(errors="replace")).splitlines()
        errors = [line for line in said if line.startswith(("E:", "Err:"))] or said[-10:]
        ids = (
            "" if os.getuid() == 0 else "; an ordinary user also needs uidmap and a line in /etc/subuid and /etc/subgid"
        )
        raise HostError("mmdebstrap failed:\n" + "\n".join(errors[:10]), NETWORK_HINT + ids)
