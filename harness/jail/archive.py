"""Files of Debian's archive: from the cache, else the mirror, else a snapshot archive, else the shared cache."""

import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import HostError
from harness.jail.head_start import head_start_of
from harness.jail.jobs import Log
from harness.store.files import copy_file, file_digest
from harness.store.records import DebianPackage

if TYPE_CHECKING:
    from harness.jail.base import Base

GONE_HINT = (
    "if Debian has replaced this version, run `harness jail update`; to keep the old one, set "
    "HARNESS_DEBIAN_SNAPSHOT to an archive that has it; else "
)
LOCKED_HINT = (
    "Debian drops a version once it has a newer one. Run `harness lock` to pin today's packages; or, to keep these, "
    "set HARNESS_DEBIAN_SNAPSHOT to an archive that has them, or give a --shared-cache that `harness lock` filled; "
    "else "
)
_taking = threading.Lock()


class Archive:
    def __init__(self, base: "Base") -> None:
        self._base = base

    def packages(self, packages: Sequence[DebianPackage], log: Log, *, locked: bool = False) -> list[Path]:
        cache, ahead = self._base.cache, head_start_of(self._base.cache)
        with _taking:  # or of two threads, one would miss what the other is just moving into the cache
            missing = [package for package in packages if not cache.find("debs", package.sha256 or "unknown")]
            missing = [each for each in missing if not ((file := ahead.take(each.sha256)) and self._keep(each, file))]
        errors: list[str] = []
        if self._base.offline:
            missing = [package for package in missing if not self._pull(package)]
        if missing:
            self._base.need_network(_named(missing))
            log(f"=>> Downloading {len(missing)} packages, {sum(package.size for package in missing) >> 20} MiB")
            provider = self._base.provider()
            for archive in provider.archives:
                if wanted := [package for package in missing if package.path]:
                    with cache.scratch() as folder:
                        errors += provider.download(archive, [package.path for package in wanted], folder).errors
                        kept = {p for number, p in enumerate(wanted) if self._keep(p, folder / str(number))}
                    missing = [package for package in missing if package not in kept]
            if missing and not self._base.distribution.bootstrapper:  # an image's lock also pins Debian's tools
                with suppress(HostError):
                    Archive(self._base.other("")).packages(missing, log)
                    missing = []
            if missing := [package for package in missing if not self._pull(package)]:
                message = "\n".join((f"cannot download {_named(missing)}", *errors[:5]))
                raise HostError(message, (LOCKED_HINT if locked else GONE_HINT) + provider.network_hint)
        files = [cache.obtain("debs", package.sha256, _vanished) / "package.deb" for package in packages]
        for package, file in zip(packages, files, strict=True):
            ahead.kept_as(package.sha256, file)
        return files

    def share(self, packages: Iterable[DebianPackage]) -> None:
        """Give the shared cache those of a lock's packages that are here: it may soon have the only copy."""
        cache = self._base.cache
        for package in packages if cache.shared and cache.shared.writable else ():
            if cache.shared and package.sha256 and (found := cache.find("debs", package.sha256)):
                with cache.scratch() as folder:
                    copy_file(found / "package.deb", folder / "distfile")
                    cache.shared.offer("distfiles", package.sha256, folder)

    def _pull(self, package: DebianPackage) -> bool:
        cache = self._base.cache
        if not (cache.shared and package.sha256):
            return False
        with cache.scratch() as folder:
            return cache.shared.pull("distfiles", package.sha256, folder) and self._keep(package, folder / "distfile")

    def _keep(self, package: DebianPackage, file: Path) -> bool:
        if not file.is_file() or file_digest(file) != package.sha256:
            return False
        self._base.cache.obtain("debs", package.sha256, lambda folder: file.rename(folder / "package.deb"))
        return True

    def sources(self, name: str) -> list[Mapping[str, str]]:
        """The fields of a source package, in each version that the archive has."""
        usual = self._base.other("")  # a port's source is the same on every base
        return usual.provider().sources(usual.lists("deb-src"), name)

    def source_files(self, name: str) -> list[str]:
        """The paths of the upstream tarballs that the archive has of a source package."""
        return [path for fields in self.sources(name) for path in upstream_tarballs(fields)]

    def source_names(self) -> dict[str, str]:
        """The source package of each name, a source's or a binary's."""
        usual = self._base.other("")
        return usual.provider().source_names(usual.lists("deb-src"))

    def installable(self, names: Sequence[str]) -> dict[str, str]:
        """For each of the names that can be had: itself, or a package that provides it."""
        return self._base.provider().installable(self._base.lists(), names) if names else {}

    def fetch(self, path: str, target: Path) -> None:
        """One file, unverified. The target must lie in a scratch folder."""
        provider, errors = self._base.other("").provider(), []
        for archive in provider.archives:
            with self._base.cache.scratch() as folder:
                complete, failures = provider.download(archive, [path], folder)
                if complete and (folder / "0").is_file():
                    (folder / "0").rename(target)
                    return
                errors += failures
        raise HostError("\n".join((f"cannot download {path}", *errors)), GONE_HINT + provider.network_hint)


def files_of(source: Mapping[str, str]) -> dict[str, str]:
    """The hash of each file of a source package, by its path in the archive."""
    listed = re.findall(r"(\w{64}) +\d+ +(\S+)", source.get("Checksums-Sha256", ""))
    return {f"{source['Directory']}/{name}": sha256 for sha256, name in listed}


def upstream_tarballs(source: Mapping[str, str]) -> list[str]:
    tarballs = (path for path in files_of(source) if re.search(r"\.tar\.[a-z0-9]+$", path))
    return [path for path in tarballs if not re.search(r"\.(debian|orig-[\w-]+)\.tar", path)]


def _named(packages: Sequence[DebianPackage]) -> str:
    names = ", ".join(f"{package.name} {package.version}" for package in packages[:8])
    return names + (f" and {len(packages) - 8} more packages" if len(packages) > 8 else "")


def _vanished(_: Path) -> None:
    raise HostError("a downloaded package vanished from the cache", "run the command again, which makes it anew")
