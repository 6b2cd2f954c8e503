"""What the jail asks of a distribution."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from harness.engines.protocol import Engine, Root
from harness.jail.providers.protocol import Provider
from harness.store.cache import Cache


class Distribution(Protocol):
    @property
    def name(self) -> str:
        """As in --base, and in `harness jail list`."""

    @property
    def key(self) -> str:
        """That of the base's record in the cache."""

    @property
    def title(self) -> str:
        """Its name for people."""

    @property
    def image(self) -> str:
        """The Docker image that stands in on a host that cannot bootstrap it."""

    @property
    def tools(self) -> tuple[str, ...]:
        """The packages that the harness itself needs in every root."""

    @property
    def newest(self) -> str | None:
        """The suite with today's Mesa, as in the dependency `name/suite`; None if it has none."""

    @property
    def bootstrapper(self) -> str | None:
        """The program on the host that `bootstrap` runs; None if there is only the image."""

    def bootstrap(self, tarball: Path, downloads: Path | None = None) -> None:
        """Write a minimal system with the tools in it, and nothing of this host. Its packages go to `downloads`."""

    def fetching_ahead(
        self, installed: Sequence[str], alone: Sequence[str], folder: Path
    ) -> AbstractContextManager[Callable[[], object]]:
        """Start to download these packages, as far as it can with no base system. Gives a function that waits."""

    def provider(self, engine: Engine, cache: Cache, base: Root) -> Provider:
        """Its package manager, run in that base system."""
