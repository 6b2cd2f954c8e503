"""The jail of the engine none: this system, with dependencies installed into it by its own apt."""

import os
import platform
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Iterable

from harness.credentials import without_credentials
from harness.engines.protocol import Root
from harness.errors import HostError, InputError, PortError
from harness.jail.apt import NETWORK_HINT, Log
from harness.jail.base import Base, BaseRecord
from harness.jail.bootstrap import TOOLS
from harness.jail.jail import Jail, Resolved
from harness.jail.locks import request_of
from harness.store.files import digest
from harness.store.records import DebianPackage

_FORMAT = "${db:Status-Status}\t${Package}\t${Version}\t${Architecture}\t${Provides}\t${Pre-Depends},${Depends}\n"
_NAME = re.compile(r"(?:^|[,|]) *([a-z0-9][a-z0-9+.-]+)")
_guard = threading.Lock()


def _run(*argv: str) -> tuple[bool, str]:
    env = os.environ | {"DEBIAN_FRONTEND": "noninteractive", "LC_ALL": "C.UTF-8"}
    done = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode == 0, without_credentials(done.stdout.decode(errors="replace"))


def _installed() -> dict[str, tuple[DebianPackage, list[str]]]:
    """By name, and by each name that it provides: a package and what it depends on."""
    if not shutil.which("dpkg-query"):
        raise HostError("the engine none needs Debian, or a system derived from it", "use the project's Dockerfile")
    rows = [line.split("\t") for line in _run("dpkg-query", "-W", "-f", _FORMAT)[1].splitlines()]
    real: dict[str, tuple[DebianPackage, list[str]]] = {}
    provided = real.copy()
    for _, name, version, architecture, provides, depends in (row for row in rows if row[0] == "installed"):
        real[name] = DebianPackage(name=name, version=version, architecture=architecture), _NAME.findall(depends)
        provided |= dict.fromkeys(_NAME.findall(provides), real[name])
    return provided | real


class ThisBase(Base):
    @property
    def record(self) -> BaseRecord:
        if self._record is None:
            name = f"{platform.freedesktop_os_release().get('PRETTY_NAME', 'this system')}, engine none"
            today = time.strftime("%Y-%m-%d", time.gmtime())  # lists for single files are fetched once a day
            packages = (_installed()["dpkg"][0],)
            self._record = BaseRecord(name=name, image=name, key="none", updated=today, packages=packages, lists=today)
        return self._record

    @property
    def root(self) -> Root:
        return Root("none", ())

    def update(self) -> BaseRecord:
        """Installed packages are left as they are: a new container is how this system is updated."""
        return self.record


class ThisSystem(Jail):
    may_install = True

    def resolve(self, names: Iterable[str], on: Resolved | None = None) -> Resolved:
        """What is missing is installed here and now. The root is the wanted packages and all that they depend on."""
        request = request_of([*names, *(on.request.split() if on else ())])
        if self.pins:
            raise InputError("--locked needs a jail, and the engine none has none", "use bubblewrap or Docker")
        if backports := [name for name in request.split() if "/" in name]:
            raise InputError(f"the engine none cannot install {backports[0]} beside the system's own version")
        if ("", request) not in self._resolved:
            with _guard:
                everything = self._closure(request.split())
            self._resolved["", request] = Resolved(digest(everything), everything, None, request, everything)
        return self._resolved["", request]

    def _closure(self, names: list[str]) -> tuple[DebianPackage, ...]:
        known = _installed()
        optional = [name for name in TOOLS if name != "fakeroot" and os.getuid() == 0]
        if missing := [name for name in (*names, *optional) if name not in known]:
            self._apt_install(missing)
            known = _installed()
        pending, found = [*names, "dpkg"], {}
        for name in pending:
            if name in known and known[name][0].name not in found:
                found[known[name][0].name] = known[name][0]
                pending += known[name][1]
        return tuple(found[name] for name in sorted(found))

    def _apt_install(self, names: list[str]) -> None:
        listed = " ".join(names)
        if not self.may_install:
            raise PortError(f"this system lacks {listed}, which a real run installs")
        if os.getuid():
            raise HostError(f"this system lacks {listed}", f"sudo apt install {listed}")
        self.base.need_network(listed)
        self.base.notify(f"Installing into this system: {listed}")
        install = ("apt-get", "install", "-qy", "--no-install-recommends", "--no-remove", "-oDPkg::Lock::Timeout=600")
        ok, said = _run(*install, "-oAPT::Cmd::Pattern-Only=true", *names)
        if not ok and _run("apt-get", "update", "-q")[0]:  # an image has no package lists, or old ones
            ok, said = _run(*install, "-oAPT::Cmd::Pattern-Only=true", *names)
        if not ok:
            errors = "\n".join(
                line for line in said.splitlines() if line.startswith(("E:", "Error:")) or "Depends:" in line
            )
            if "Failed to fetch" in errors or "No space" in said:
                raise HostError(f"apt could not install {listed}:\n{errors}", NETWORK_HINT)
            raise PortError(f"apt cannot install the dependencies:\n{errors}")

    def root(self, resolved: Resolved, log: Log) -> Root:
        return Root(resolved.key, ())
