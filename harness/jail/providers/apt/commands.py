"""apt, run inside the base system: package lists, resolution and downloads."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.credentials import without_credentials
from harness.engines.protocol import Engine, Job, Limits, Mount, Root
from harness.errors import HostError, PortError
from harness.jail.head_start import head_start_of
from harness.jail.jobs import ENV, run_for_lines
from harness.jail.providers.apt.settings import NETWORK_HINT, as_seen_inside, host_settings
from harness.jail.providers.protocol import Downloaded, ListKind
from harness.store.cache import Cache
from harness.store.files import copy_file, digest, file_digest, set_plain_modes
from harness.store.records import DebianPackage

DEBIAN_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
_OUR_SOURCES = """
Dir::Etc::SourceList "/opt/apt/etc/sources.list"; Dir::Etc::SourceParts "/nonexistent"; Dir::Etc::Parts "/nonexistent";
"""
_CONFIG = """
Dir::Etc::netrcparts "/opt/apt/auth.conf.d"; Dir::State::Lists "/opt/apt/lists"; Dir::Log "/tmp";
Dir::Cache "/tmp"; Dir::Cache::srcpkgcache "/tmp/srcpkgcache.bin"; Dir::Cache::pkgcache "";
Acquire::Languages "none"; Acquire::Retries "3"; Acquire::GzipIndexes "true"; Acquire::https::CaInfo "/opt/apt/ca.crt";
APT::Sandbox::User "root"; APT::Install-Recommends "false"; APT::Cmd::Pattern-Only "true"; Debug::NoLocking "true";
APT::Update::Error-Mode "any"; APT::Get::List-Cleanup "false";
"""
# Parsing the lists takes seconds, so the result is kept beside them. If apt finds it stale, it replaces the link.
_PARSED = "ln -s /opt/apt/lists/srcpkgcache.bin /tmp\n"
_UPDATE = (
    "rm /tmp/srcpkgcache.bin; apt-get -q update; apt-cache -qq gencaches; cp -p /tmp/srcpkgcache.bin /opt/apt/lists"
)
# Listing the files that apt would fetch takes a third of the time of a simulation, and comes from the same solver.
_RESOLVE = r"""
apt-get -qq --print-uris --no-remove --allow-downgrades install "$@" > /tmp/plan 2>&1 ||
  { apt-get -o APT::Get::Show-User-Simulation-Note=0 --simulate --no-remove install "$@" && cat /tmp/plan; exit 1; }
sed -n "s/%3a/:/g; s/^'[^ ]*' \([^_ ]*\)_\([^_ ]*\)_[^ ]* .*/\1=\2/p" /tmp/plan | xargs -r apt-cache show
"""
_SOURCE_NAMES = r"""
/usr/lib/apt/apt-helper cat-file /opt/apt/lists/*_Sources* |
  awk '/^[^ ]/ { field = $1 } field == "Package:" || field == "Binary:"'
"""
_INSTALLED = r"""dpkg-query -W -f '${db:Status-Status} ${Package} ${Version} ${Architecture}\n'"""
# No network and no sources: exactly the given files are installed. Manuals and translations are left out for speed.
_INSTALL = r"""
printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d; chmod +x /usr/sbin/policy-rc.d
apt-get -qq install --allow-downgrades --no-install-recommends -o APT::Sandbox::User=root -o Dpkg::Use-Pty=0 \
  -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts=/nonexistent -o Dir::Log=/tmp \
  -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Dpkg::Options::=--force-unsafe-io \
  -o 'Dpkg::Options::=--path-exclude=/usr/share/man/*.gz' -o 'Dpkg::Options::=--path-exclude=/usr/share/doc/*' \
  -o 'Dpkg::Options::=--path-exclude=/usr/share/locale/*.mo' /mnt/debs/*.deb
"""
_UNPACK = """set -o pipefail
for file in /mnt/debs/*.deb; do
  dpkg-deb --fsys-tarfile "$file" | tar -x -C / --no-same-owner --keep-directory-symlink --no-overwrite-dir "$@"
done
"""


class Repository(NamedTuple):
    title: str
    suites: tuple[str, ...]  # the release's own comes first
    components: str
    keyring: str  # in the base system


class Apt:
    network_hint = NETWORK_HINT

    def __init__(self, engine: Engine, cache: Cache, base: Root, repository: Repository, mirror: str = "") -> None:
        self._engine, self._cache, self._base, self._repository = engine, cache, base, repository
        self.mirror = mirror or host_settings().mirror or self._own_mirror()

    @property
    def archives(self) -> tuple[str, ...]:
        return (self.mirror, *host_settings().snapshots)

    def _own_mirror(self) -> str:
        release = f"Release: {self._repository.suites[0]}"
        argv = ("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", release)
        _, lines = self._run(Job(root=self._base, argv=argv, env=ENV))
        if not lines or "://" not in lines[0]:
            raise HostError(
                f"the base system names no archive of {self._repository.title}", "set HARNESS_DEBIAN_MIRROR"
            )
        return lines[0]

    def address_inside(self, archive: str) -> str:
        return as_seen_inside(archive)

    def configure(self, folder: Path, settings: str, kind: str) -> str:
        """Write apt.conf, with the settings, and what it names. Gives the lines of shell that must run before apt."""
        repository = self._repository
        (folder / "apt.conf").write_text(_OUR_SOURCES + settings)
        start = f"{kind} [signed-by={repository.keyring}] {as_seen_inside(self.mirror)}"
        sources = (f"{start} {suite} {repository.components}\n" for suite in repository.suites)
        (folder / "sources.list").write_text("".join(sources))
        os.utime(folder / "sources.list", (1, 1))  # a newer one would make the parsed lists stale
        return ""

    def _run(self, job: Job) -> tuple[bool, list[str]]:
        ended, lines = run_for_lines(self._engine, job)
        return ended.ok, [without_credentials(line) for line in lines]

    def _script(
        self, script: str, args: Iterable[str], mounts: Sequence[Mount], *, kind: str = "deb", network: bool = False
    ) -> tuple[bool, list[str]]:
        settings = host_settings()
        with self._cache.scratch() as folder:
            first = self.configure(folder, "\n".join((_CONFIG, *settings.options, "")), kind)
            set_plain_modes(folder)
            job = Job(
                root=self._base,
                argv=("sh", "-ec", first + _PARSED + script, "sh", *args),
                env={**ENV, **settings.env, "APT_CONFIG": "/opt/apt/etc/apt.conf"},
                mounts=(Mount(folder, "/opt/apt/etc"), *mounts, *(settings.mounts() if network else ())),
                network=network,
                limits=Limits(silence=3600),
            )
            return self._run(job)

    def update(self, lists: Path, kind: ListKind = "deb") -> str:
        mounts = [Mount(lists, "/opt/apt/lists", writable=True)]
        ok, lines = self._script(_UPDATE, (), mounts, kind=kind, network=True)
        if not ok:
            message = f"cannot fetch the package lists of {self._repository.title}:\n{telling_lines(lines)}"
            raise HostError(message, NETWORK_HINT)
        return state_of(lists)

    def installed(self, lists: Path) -> tuple[DebianPackage, ...]:
        _, lines = self._script(_INSTALLED, (), ())
        own = [line.split()[1:] for line in lines if line.startswith("installed ")]
        _, lines = self._script('apt-cache show "$@"', (name for name, _, _ in own), [Mount(lists, "/opt/apt/lists")])
        known = {(package.name, package.version): package for package in _packages(lines)}
        return tuple(known.get((n, v)) or DebianPackage(name=n, version=v, architecture=a) for n, v, a in sorted(own))

    def resolve(self, lists: Path, names: Sequence[str]) -> tuple[DebianPackage, ...]:
        ok, lines = self._script(_RESOLVE, names, [Mount(lists, "/opt/apt/lists")])
        if not ok:
            hint = f"check the names under `depends`: a package of {self._repository.title}, or a port as category/name"
            raise PortError("apt cannot install the dependencies:\n" + telling_lines(lines), hint)
        return tuple(_packages(lines))

    def show(self, lists: Path, name: str) -> DebianPackage:
        _, lines = self._script('apt-cache show --no-all-versions "$@"', [name], [Mount(lists, "/opt/apt/lists")])
        for package in _packages(lines):
            return package
        raise PortError(f"{self._repository.title} has no package {name}")

    def depends(self, lists: Path, name: str) -> list[str]:
        _, lines = self._script('apt-cache depends "$@"', [name], [Mount(lists, "/opt/apt/lists")])
        return [line.split()[1] for line in lines if line.lstrip(" |").startswith("Depends: ")]

    def installable(self, lists: Path, names: Sequence[str]) -> dict[str, str]:
        _, lines = self._script('apt-cache showpkg -- "$@"', names, [Mount(lists, "/opt/apt/lists")])
        found = {}
        for part in re.split(r"(?m)^Package: ", "\n".join(lines))[1:]:
            name = part.partition("\n")[0]
            providers = re.findall(r"(?m)^([a-z0-9]\S+) \d", part.partition("\nReverse Provides:")[2])
            if choices := [name] if re.search(r"(?m)^Versions: *\n\d", part) else providers:
                found[name] = min(choices, key=lambda each: (len(each), each))  # the shortest is mostly the plain one
        return found

    def sources(self, lists: Path, name: str) -> list[Mapping[str, str]]:
        mounts = [Mount(lists, "/opt/apt/lists")]
        return _stanzas(self._script('apt-cache showsrc --only-source -- "$@"', [name], mounts, kind="deb-src")[1])

    def source_names(self, lists: Path) -> dict[str, str]:
        _, lines = self._script(_SOURCE_NAMES, (), [Mount(lists, "/opt/apt/lists")], kind="deb-src")
        listed = [re.findall(r"[^\s,]+", part.replace("Binary:", "")) for part in " ".join(lines).split("Package:")[1:]]
        return {name: names[0] for names in listed for name in names} | {names[0]: names[0] for names in listed}

    def download(self, archive: str, paths: Sequence[str], folder: Path) -> Downloaded:
        base = self.address_inside(archive)
        # The third word of each file is a hash. The caller checks that, to tell a wrong file from a missing one.
        args = [word for n, path in enumerate(paths) for word in (f"{base}/{path}", f"/mnt/files/{n}", "")]
        script = '/usr/lib/apt/apt-helper -q download-file "$@"'
        ok, lines = self._script(script, args, [Mount(folder, "/mnt/files", writable=True)], network=True)
        return Downloaded(ok, [line for line in lines if line.startswith("E: ") and line != "E: Download Failed"])

    def installation(self, parent: Root, files: Sequence[Path], scratch: Path) -> Job:
        return self._with_files(parent, ("sh", "-ec", _INSTALL), files, scratch)

    def unpacking(self, parent: Root, files: Sequence[Path], scratch: Path, left_out: Sequence[str]) -> Job:
        argv = ("bash", "-ec", _UNPACK, "unpack", *(f"--exclude={pattern}" for pattern in left_out))
        return self._with_files(parent, argv, files, scratch)

    def _with_files(self, parent: Root, argv: tuple[str, ...], files: Sequence[Path], scratch: Path) -> Job:
        for number, file in enumerate(files):
            target, plain = scratch / f"{number}.deb", head_start_of(self._cache).stand_in(file)
            with suppress(OSError):
                if plain:
                    os.link(plain, target)
            if not target.exists():
                copy_file(file, target)
        set_plain_modes(scratch)
        return Job(root=parent, argv=argv, env=ENV, mounts=(Mount(scratch, "/mnt/debs"),), limits=Limits(silence=3600))


def state_of(lists: Path) -> str:
    """The hash of the archive's release files."""
    return digest(sorted(map(file_digest, lists.glob("*Release"))))


def telling_lines(lines: list[str]) -> str:
    telling = [line for line in lines if line.startswith(("E:", "Error:")) or "Depends:" in line] or lines
    return "\n".join(telling[:20])


def _stanzas(lines: Iterable[str]) -> list[Mapping[str, str]]:
    from debian.deb822 import Deb822  # slow to import, and a run with nothing to do reads no stanza

    # apt's notices lie among the stanzas, and iter_paragraphs would stop at the first one that has no field.
    paragraphs = (Deb822(list(group)) for filled, group in itertools.groupby(lines, key=bool) if filled)
    return [paragraph for paragraph in paragraphs if "Package" in paragraph]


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
