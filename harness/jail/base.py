"""The base system and its package lists: made once, shared by all ports, and renewed by `harness jail update`."""

import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from msgspec import Struct

from harness.engines.protocol import Engine, Root
from harness.errors import HostError, InputError
from harness.jail.apt import Apt, Log
from harness.jail.apt_settings import SUITE, host_settings
from harness.jail.bootstrap import TARBALL, bootstrap
from harness.store.cache import Cache
from harness.store.files import digest, file_digest
from harness.store.records import DebianPackage

if TYPE_CHECKING:
    from harness.engines.docker import Docker

DEFAULT_IMAGE = f"debian:{SUITE}"


class BaseRecord(Struct, frozen=True, kw_only=True):
    format: int = 1
    name: str
    image: str | None  # the Docker image that stands in for mmdebstrap's system
    key: str
    updated: str
    packages: tuple[DebianPackage, ...]
    lists: str  # the hash of the archive's release files

    @property
    def architecture(self) -> str:
        return next(package.architecture for package in self.packages if package.name == "dpkg")


def base_key(image: str | None) -> str:
    return digest(image)[:16] if image else SUITE


class Base:
    """Everything is made when first needed, so a run with nothing to do opens no engine."""

    def __init__(
        self, cache: Cache, open_engine: Callable[[], Engine], *, image: str | None, offline: bool, notify: Log
    ) -> None:
        self.cache, self.offline, self.notify = cache, offline, notify
        self._open_engine, self._image = open_engine, image
        self._guard = threading.RLock()
        self.opened: Engine | None = None
        self._record: BaseRecord | None = None
        self._root: Root | None = None

    @property
    def engine(self) -> Engine:
        with self._guard:
            self.opened = self.opened or self._open_engine()
            return self.opened

    @property
    def record(self) -> BaseRecord:
        with self._guard:
            self._record = self._record or self._stored() or self._make(again=False)
            return self._record

    @property
    def root(self) -> Root:
        with self._guard:
            record = self.record
            if self._root is None and record.image:
                self._root = self.engine.find_layer(Root("", ()), record.key)
            elif self._root is None and (found := self.cache.find("bases", record.key)):
                self._root = self.engine.import_base(record.key, found / TARBALL)
            if self._root is None:  # removed or damaged since the record was written
                self.update()
            return cast(Root, self._root)

    def apt(self) -> Apt:
        return Apt(self.engine, self.cache, self.root, host_settings().mirror)

    def lists(self, kind: str = "deb") -> Path:
        apt = self.apt()

        def fetch(folder: Path) -> None:
            self.need_network("Debian's package lists")
            apt.update(folder, kind)

        return self.cache.obtain("lists", digest([kind, self.record.lists, apt.mirror]), fetch)

    def need_network(self, what: str) -> None:
        if self.offline:
            raise HostError(f"--offline, and the cache lacks {what}", "run once with the network")

    def update(self) -> BaseRecord:
        with self._guard:
            self._record = self._make(again=True)
            return self._record

    def _stored(self) -> BaseRecord | None:
        record = self.cache.load("jails", base_key(self._image), BaseRecord)
        if record is None and self._image is None and not shutil.which("mmdebstrap") and self.engine.name == "docker":
            self.notify(f"mmdebstrap is not installed, so the base system is the image {DEFAULT_IMAGE}")
            self._image = DEFAULT_IMAGE
            return self._stored()
        return record

    def _make(self, *, again: bool) -> BaseRecord:
        old = self._stored()
        with self.cache.lock("jails", base_key(self._image)):
            if not again and (record := self._stored()):
                return record
            self.need_network("the base system")
            record = old and self._refreshed(old)
            record = record or self._describe(self._new_root())
            self.cache.save("jails", base_key(self._image), record)
            return record

    def _refreshed(self, old: BaseRecord) -> BaseRecord | None:
        """The old base with today's lists, if the archive still has each of its packages."""
        found = self.cache.find("bases", old.key)
        if found is None:
            return None
        new = self._describe(self.engine.import_base(old.key, found / TARBALL))
        return new if new.packages == old.packages else None

    def _new_root(self) -> Root:
        engine = self.engine
        if self._image:
            if engine.name != "docker":
                raise InputError("--base-image needs Docker", "add --engine docker")
            return cast("Docker", engine).from_image(self._image)
        self.notify(f"Making the base system, Debian {SUITE}, with mmdebstrap")
        with self.cache.scratch() as folder:
            bootstrap(folder)
            key = file_digest(folder / TARBALL)
            return engine.import_base(key, self.cache.put("bases", key, folder) / TARBALL)

    def _describe(self, root: Root) -> BaseRecord:
        self.notify("Fetching Debian's package lists")
        apt = Apt(self.engine, self.cache, root, host_settings().mirror)
        with self.cache.scratch() as folder:
            apt.update(folder)
            lists = digest(sorted(map(file_digest, folder.glob("*Release"))))
            packages = apt.installed(self.cache.put("lists", digest(["deb", lists, apt.mirror]), folder))
        self._root = root
        return BaseRecord(
            name=self._image or SUITE,
            image=self._image,
            key=root.key,
            updated=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            packages=packages,
            lists=lists,
        )
