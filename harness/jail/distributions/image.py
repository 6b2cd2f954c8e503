"""Any image whose packages come from apt, with the sources that the image itself names."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from msgspec import Struct

from harness.engines.protocol import Engine, Root
from harness.jail.distributions.debian import TOOLS
from harness.jail.providers.apt.own_sources import ImageApt
from harness.store.cache import Cache
from harness.store.files import digest


class Image(Struct, frozen=True):
    image: str
    tools: tuple[str, ...] = TOOLS
    newest: None = None
    bootstrapper: None = None

    @property
    def name(self) -> str:
        return self.image

    @property
    def key(self) -> str:
        return digest(["image", self.image])[:16]

    @property
    def title(self) -> str:
        return self.image

    def provider(self, engine: Engine, cache: Cache, base: Root) -> ImageApt:
        return ImageApt(engine, cache, base, self.image)

    def bootstrap(self, tarball: Path, downloads: Path | None = None) -> None:
        raise AssertionError("an image is pulled")

    def fetching_ahead(self, installed: Sequence[str], alone: Sequence[str], folder: Path) -> NoReturn:
        raise AssertionError("an image is pulled")
