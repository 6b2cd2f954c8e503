"""The wheels on the user's indexes that fit a root, and what each says that it needs. None of their code runs."""

import functools
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from email.parser import HeaderParser
from pathlib import Path
from typing import NamedTuple

from packaging import tags
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version
from pypi_simple import DistributionPackage

from harness.errors import HarnessError, HostError, PortError
from harness.jail.foreign.target import Target
from harness.jail.providers.pypi import NETWORK_HINT
from harness.sources.download import download
from harness.sources.pip import distributions, pip_session
from harness.store.cache import Cache
from harness.store.files import file_digest

MAX_METADATA = 16 << 20
_OLD_NAMES = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}


class Wheel(NamedTuple):
    version: Version
    file: DistributionPackage

    @property
    def listed_hash(self) -> str | None:
        found = self.file.digests.get("sha256", "").lower()
        return found if re.fullmatch(r"[0-9a-f]{64}", found) else None


def _platforms(target: Target) -> Iterator[str]:
    for minor in range(target.glibc[1], 4, -1):
        yield f"manylinux_2_{minor}_{target.machine}"
        if minor in _OLD_NAMES:
            yield f"{_OLD_NAMES[minor]}_{target.machine}"
    yield f"linux_{target.machine}"


def marker_values(target: Target) -> dict[str, str]:
    """All of them, so that none is the host's."""
    return {
        "implementation_name": "cpython",
        "implementation_version": target.python_version,
        "os_name": "posix",
        "platform_machine": target.machine,
        "platform_python_implementation": "CPython",
        "platform_release": "0",
        "platform_system": "Linux",
        "platform_version": "",
        "python_full_version": target.python_version,
        "python_version": target.python_series,
        "sys_platform": "linux",
    }


class Wheels:
    def __init__(self, cache: Cache, target: Target) -> None:
        self._cache, self._target = cache, target
        python, platforms = target.python[:2], list(_platforms(target))
        name = f"cp{python[0]}{python[1]}"
        fitting = [*tags.cpython_tags(python, [name], platforms), *tags.compatible_tags(python, name, platforms)]
        self._rank = {tag: len(fitting) - place for place, tag in enumerate(fitting)}
        self._hashes: dict[str, str] = {}
        self._needs: dict[str, list[Requirement] | None] = {}
        self.listed = functools.cache(functools.partial(distributions, kind="wheel"))
        self.fitting = functools.cache(self._fitting)

    def _fitting(self, project: str) -> list[Wheel]:
        """The newest first, and of one version the most specific first."""
        found = []
        for file in self.listed(project):
            with suppress(InvalidWheelFilename, InvalidVersion):
                name, version, build, own = parse_wheel_filename(file.filename)
                rank = max(self._rank.get(tag, 0) for tag in own)
                plain = re.fullmatch(r"[\w.+!-]+", file.filename, re.ASCII)
                if rank and plain and name == project and self._allows(file.requires_python):
                    found.append(((version, rank, build), Wheel(version, file)))
        return [wheel for _, wheel in sorted(found, key=lambda pair: pair[0], reverse=True)]

    def _allows(self, pythons: str | None) -> bool:
        with suppress(InvalidSpecifier):  # pip ignores one that it cannot read, too
            return SpecifierSet(pythons or "").contains(self._target.python_version)
        return True

    def needs(self, wheel: Wheel) -> list[Requirement] | None:
        """None if the wheel turns out to be for another Python, or if its requirements cannot be read."""
        if wheel.file.url not in self._needs:
            fields = HeaderParser().parsestr(self._metadata(wheel).decode(errors="replace"))
            try:
                needs = [Requirement(" ".join(line.split())) for line in fields.get_all("Requires-Dist", ())]
            except InvalidRequirement:
                needs = None
            self._needs[wheel.file.url] = needs if self._allows(fields["Requires-Python"]) else None
        return self._needs[wheel.file.url]

    def sha256(self, wheel: Wheel) -> str:
        if wheel.listed_hash is None and wheel.file.url not in self._hashes:
            self._fetched(wheel)
        return wheel.listed_hash or self._hashes[wheel.file.url]

    def _metadata(self, wheel: Wheel) -> bytes:
        cached = wheel.listed_hash and self._cache.find("distfiles", wheel.listed_hash, pull=False)
        if wheel.file.has_metadata and not cached:
            with self._cache.scratch() as folder, suppress(PortError):  # a mirror may promise it, and lack it
                _download(wheel.file.metadata_url, folder / "metadata")
                if (wheel.file.metadata_digests or {}).get("sha256") in (None, file_digest(folder / "metadata")):
                    with (folder / "metadata").open("rb") as file:
                        return file.read(MAX_METADATA)
        try:
            with zipfile.ZipFile(self._fetched(wheel)) as archive:
                (name,) = (name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
                with archive.open(name) as member:
                    return member.read(MAX_METADATA)
        except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError):
            raise PortError(f"{wheel.file.filename} is not a valid wheel", "ask for another version") from None

    def _fetched(self, wheel: Wheel) -> Path:
        known = wheel.listed_hash or self._hashes.get(wheel.file.url)
        if known and (found := self._cache.find("distfiles", known)):
            return found / "distfile"
        with self._cache.scratch() as scratch:
            try:
                _download(wheel.file.url, file := scratch / "distfile")
            except HarnessError as error:
                raise HostError(f"cannot download {wheel.file.filename}: {error.message}", NETWORK_HINT) from None
            actual = self._hashes[wheel.file.url] = file_digest(file)
            if known not in (None, actual):
                message = f"the sha256 of {wheel.file.filename} is {actual}, and the index lists {known}"
                raise HostError(message, NETWORK_HINT)
            return self._cache.obtain("distfiles", actual, lambda folder: file.rename(folder / file.name)) / file.name


def _download(url: str, target: Path) -> None:
    download(url, target, lambda *_: None, pip_session())
