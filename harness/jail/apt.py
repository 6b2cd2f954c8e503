"""apt, run inside the base system: package lists, resolution and downloads."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from harness.credentials import without_credentials
from harness.engines.protocol import Engine, Job, Limits, Mount, Root
from harness.errors import HostError, PortError
from harness.jail.apt_settings import SUITE, as_seen_inside, host_settings
from harness.jail.guest import read_lines
from harness.store.cache import Cache
from harness.store.files import set_plain_modes
from harness.store.records import DebianPackage

Log = Callable[[str], None]
ENV = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "LC_ALL": "C.UTF-8",
    "DEBIAN_FRONTEND": "noninteractive",
    "HOME": "/tmp",
}
NETWORK_HINT = "check the network, apt's settings and HARNESS_DEBIAN_MIRROR"

_CONFIG = """
Dir::Etc::SourceList "/opt/apt/etc/sources.list"; Dir::Etc::SourceParts "/nonexistent"; Dir::Etc::Parts "/nonexistent";
Dir::Etc::netrcparts "/opt/apt/auth.conf.d"; Dir::State::Lists "/opt/apt/lists"; Dir::Log "/tmp";
Dir::Cache "/tmp"; Dir::Cache::srcpkgcache "/tmp/srcpkgcache.bin"; Dir::Cache::pkgcache "/tmp/pkgcache.bin";
Acquire::Languages "none"; Acquire::Retries "3"; Acquire::GzipIndexes "true"; Acquire::https::CaInfo "/opt/apt/ca.crt";
APT::Sandbox::User "root"; APT::Install-Recommends "false"; APT::Cmd::Pattern-Only "true"; Debug::NoLocking "true";
APT::Update::Error-Mode "any"; APT::Get::List-Cleanup "false";
"""
# Parsing the lists takes seconds, so the result is kept beside them. If apt finds it stale, it replaces the link.
_PARSED = "ln -s /opt/apt/lists/srcpkgcache.bin /tmp\n"
_UPDATE = (
    "rm /tmp/srcpkgcache.bin; apt-get -q update; apt-cache -qq gencaches; cp -p /tmp/srcpkgcache.bin /opt/apt/lists"
)
_RESOLVE = r"""
apt-get -o APT::Get::Show-User-Simulation-Note=0 --simulate --no-remove install "$@" > /tmp/plan 2>&1 ||
  { cat /tmp/plan; exit 1; }
sed -n 's/^Inst \([^ ]*\) \(\[[^]]*\] \)\?(\([^ ]*\) .*/\1=\3/p' /tmp/plan | xargs -r apt-cache show
"""
_INSTALLED = r"""dpkg-query -W -f '${db:Status-Status} ${Package} ${Version} ${Architecture}\n'"""


class Apt:
    def __init__(self, engine: Engine, cache: Cache, base: Root, mirror: str | None) -> None:
        self._engine, self._cache, self._base = engine, cache, base
        self.mirror = mirror or self._own_mirror()

    def _own_mirror(self) -> str:
        argv = ("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", f"Release: {SUITE}")
        _, lines = self._run(Job(root=self._base, argv=argv, env=ENV))
        if not lines or "://" not in lines[0]:
            raise HostError(f"the base system names no archive of Debian {SUITE}", "set HARNESS_DEBIAN_MIRROR")
        return lines[0]

    def _run(self, job: Job) -> tuple[bool, list[str]]:
        lines: list[str] = []
        reader = read_lines(lambda line: lines.append(without_credentials(line)))
        done = self._engine.run(job, reader)
        reader.close()
        return done.ok, lines

    def _script(
        self, script: str, args: Iterable[str], mounts: Sequence[Mount], *, kind: str = "deb", network: bool = False
    ) -> tuple[bool, list[str]]:
        settings = host_settings()
        with self._cache.scratch() as folder:
            (folder / "apt.conf").write_text("\n".join((_CONFIG, *settings.options, "")))
            line = f"{kind} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {as_seen_inside(self.mirror)}"
            (folder / "sources.list").write_text(f"{line} {SUITE} main\n{line} {SUITE}-backports main\n")
            os.utime(folder / "sources.list", (1, 1))  # a newer one would make the parsed lists stale
            set_plain_modes(folder)
            job = Job(
                root=self._base,
                argv=("sh", "-ec", _PARSED + script, "sh", *args),
                env={**ENV, **settings.env, "APT_CONFIG": "/opt/apt/etc/apt.conf"},
                mounts=(Mount(folder, "/opt/apt/etc"), *mounts, *(settings.mounts() if network else ())),
                network=network,
                limits=Limits(silence=3600),
            )
            return self._run(job)

    def update(self, lists: Path, kind: str = "deb") -> None:
        """Fill the folder with the lists of packages or, for "deb-src", of sources."""
        mounts = [Mount(lists, "/opt/apt/lists", writable=True)]
        ok, lines = self._script(_UPDATE, (), mounts, kind=kind, network=True)
        if not ok:
            raise HostError("cannot fetch Debian's package lists:\n" + _errors(lines), NETWORK_HINT)

    def installed(self, lists: Path) -> tuple[DebianPackage, ...]:
        """The base's own packages, with the archive's facts for those that it still has."""
        _, lines = self._script(_INSTALLED, (), ())
        own = [line.split()[1:] for line in lines if line.startswith("installed ")]
        _, lines = self._script('apt-cache show "$@"', (name for name, _, _ in own), [Mount(lists, "/opt/apt/lists")])
        known = {(package.name, package.version): package for package in _packages(lines)}
        return tuple(known.get((n, v)) or DebianPackage(name=n, version=v, architecture=a) for n, v, a in sorted(own))

    def resolve(self, lists: Path, names: Sequence[str]) -> tuple[DebianPackage, ...]:
        """What installing the names adds to the base."""
        ok, lines = self._script(_RESOLVE, names, [Mount(lists, "/opt/apt/lists")])
        if not ok:
            hint = f"dependencies are names of Debian {SUITE} packages; a port is written category/name"
            raise PortError("apt cannot install the dependencies:\n" + _errors(lines), hint)
        return tuple(_packages(lines))

    def show(self, lists: Path, name: str) -> DebianPackage:
        _, lines = self._script('apt-cache show --no-all-versions "$@"', [name], [Mount(lists, "/opt/apt/lists")])
        for package in _packages(lines):
            return package
        raise PortError(f"Debian {SUITE} has no package {name}")

    def source_files(self, lists: Path, name: str) -> list[str]:
        """The paths of the upstream tarballs of a source package, in all its versions."""
        mounts = [Mount(lists, "/opt/apt/lists")]
        _, lines = self._script('apt-cache showsrc --only-source "$@"', [name], mounts, kind="deb-src")
        return [
            f"{stanza['Directory']}/{file}"
            for stanza in _stanzas(lines)
            for file in re.findall(r"\S+_\S+\.tar\.[a-z0-9]+(?!\S)", stanza.get("Checksums-Sha256", ""))
            if not re.search(r"\.(debian|orig-[\w-]+)\.tar", file)
        ]

    def download(self, archive: str, paths: Sequence[str], folder: Path) -> list[str]:
        """Fetch what can be had of the archive's files into the folder, each under its number. Gives apt's errors."""
        base = as_seen_inside(archive)
        # The third word of each file is a hash. The caller checks that, to tell a wrong file from a missing one.
        args = [word for n, path in enumerate(paths) for word in (f"{base}/{path}", f"/mnt/files/{n}", "")]
        script = '/usr/lib/apt/apt-helper -q download-file "$@"'
        _, lines = self._script(script, args, [Mount(folder, "/mnt/files", writable=True)], network=True)
        return [line for line in lines if line.startswith("E: ") and line != "E: Download Failed"]


def _errors(lines: list[str]) -> str:
    telling = [line for line in lines if line.startswith(("E:", "Error:")) or "Depends:" in line] or lines
    return "\n".join(telling[:20])


def _stanzas(lines: Iterable[str]) -> Iterator[dict[str, str]]:
    stanza: dict[str, str] = {}
    key = ""
    for line in (*lines, ""):
        if not line:
            if "Package" in stanza:
                yield stanza
            stanza = {}
        elif line[0].isspace():
            stanza[key] = stanza.get(key, "") + "\n" + line
        else:
            key, _, value = line.partition(":")
            stanza[key] = value.strip()


def _packages(lines: Iterable[str]) -> list[DebianPackage]:
    found = {
        (stanza["Package"], stanza["Version"]): DebianPackage(
            name=stanza["Package"],
            version=stanza["Version"],
            architecture=stanza["Architecture"],
            sha256=stanza["SHA256"],
            size=int(stanza["Size"]),
            path=stanza["Filename"],
        )
        for stanza in _stanzas(lines)
        if "SHA256" in stanza
    }
    return [found[key] for key in sorted(found)]
