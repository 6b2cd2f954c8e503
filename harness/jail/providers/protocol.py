"""What the jail asks of a base system's package manager."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from harness.engines.protocol import Job, Root
from harness.store.records import DebianPackage

ListKind = Literal["deb", "deb-src"]  # of packages, or of their sources; these words are in the cache's keys


class Downloaded(NamedTuple):
    complete: bool
    errors: list[str]  # for people


class Provider(Protocol):
    """`lists` is a folder that `update` filled."""

    mirror: str
    network_hint: str  # what to check when a download fails

    @property
    def archives(self) -> tuple[str, ...]:
        """Where to look for a file, in order: the mirror, then archives that keep what it has dropped."""

    def update(self, lists: Path, kind: ListKind = "deb") -> str:
        """Fill the folder with the archive's lists. Gives a hash that is the same for the same state of the archive."""

    def installed(self, lists: Path) -> tuple[DebianPackage, ...]:
        """The base's own packages, with the archive's facts for those that it still has."""

    def resolve(self, lists: Path, names: Sequence[str]) -> tuple[DebianPackage, ...]:
        """What installing the names adds to the base."""

    def show(self, lists: Path, name: str) -> DebianPackage:
        """One package, without what it depends on."""

    def installable(self, lists: Path, names: Sequence[str]) -> dict[str, str]:
        """For each of the names that can be had: itself, or a package that provides it."""

    def sources(self, lists: Path, name: str) -> list[Mapping[str, str]]:
        """The fields of a source package, in each of its versions."""

    def source_names(self, lists: Path) -> dict[str, str]:
        """The source package of each name, a source's or a binary's."""

    def download(self, archive: str, paths: Sequence[str], folder: Path) -> Downloaded:
        """Fetch what can be had of the archive's files into the folder, each under its number, unverified."""

    def installation(self, parent: Root, files: Sequence[Path], scratch: Path) -> Job:
        """The job that installs exactly these files, with no network. It may keep what it needs in `scratch`."""

    def unpacking(self, parent: Root, files: Sequence[Path], scratch: Path, left_out: Sequence[str]) -> Job:
        """As `installation`, but it runs no package's scripts, and skips the paths that match the globs."""
