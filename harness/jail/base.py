"""The base system and its package lists: made once, shared by all ports, and renewed by `harness jail update`."""

import functools
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from msgspec import Struct
from msgspec.structs import replace

from harness.engines.choose import ENGINES
from harness.engines.protocol import Engine, Root
from harness.errors import HostError, InputError
from harness.jail.archive import Archive
from harness.jail.distributions.protocol import Distribution
from harness.jail.distributions.table import DEFAULT, distribution_of
from harness.jail.foreign.renewal import renew_choices
from harness.jail.head_start import Expected, head_start_of
from harness.jail.jobs import Log
from harness.jail.providers.protocol import ListKind, Provider
from harness.store.cache import Cache
from harness.store.files import digest, file_digest
from harness.store.records import DebianPackage

if TYPE_CHECKING:
    from harness.engines.docker import Docker

TARBALL = "base.tar"
_family_guard = threading.Lock()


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


def base_key(image: str | None, distribution: Distribution = DEFAULT) -> str:
    return digest(image)[:16] if image else distribution.key


def needs_images(flag: str) -> InputError:
    return InputError(f"{flag} needs Docker or Podman", "add --engine docker or --engine podman")


def changed_base() -> HostError:
    return HostError("the base system changed after this run had chosen its packages", "run the command again")


class Base:
    """Everything is made when first needed, so a run with nothing to do opens no engine."""

    def __init__(
        self,
        cache: Cache,
        open_engine: Callable[..., Engine],
        *,
        image: str | None,
        offline: bool,
        notify: Log,
        distribution: Distribution = DEFAULT,
    ) -> None:
        self.cache, self.offline, self.notify = cache, offline, notify
        self.distribution, self._open_engine, self._image = distribution, open_engine, image
        self._guard = threading.RLock()
        self.opened: Engine | None = None
        self._record: BaseRecord | None = None
        self._root: Root | None = None
        self._family = {distribution.name: self}
        self.expected: Callable[[], Expected] = Expected  # asked only if the very first base system is to be made

    def other(self, name: str) -> "Base":
        """The base of a configuration, with the same cache and choice of engine. Empty names the default."""
        distribution = distribution_of(name)
        with _family_guard:
            if distribution.name not in self._family:
                image = None if distribution.bootstrapper else distribution.image
                opener = functools.partial(self._open_engine, for_image=bool(image))
                base = type(self)(
                    self.cache, opener, image=image, offline=self.offline, notify=self.notify, distribution=distribution
                )
                base._family, self._family[distribution.name] = self._family, base
            return self._family[distribution.name]

    def check_named(self, names: Sequence[str]) -> None:
        """Raise unless the bases that the user named can be had in this way."""

    @property
    def is_made(self) -> bool:
        return self.cache.peek("jails", self.key, BaseRecord) is not None

    @property
    def engines(self) -> list[Engine]:
        """Those that it and the other bases have opened."""
        return [base.opened for base in self._family.values() if base.opened]

    @property
    def engine(self) -> Engine:
        with self._guard:
            self.opened = self.opened or self._open_engine()
            return self.opened

    @property
    def record(self) -> BaseRecord:
        with self._guard:
            self._record = self._record or self._usable() or self._with_packages(again=False)
            return self._record

    @property
    def root(self) -> Root:
        with self._guard:
            record = self.record
            if self._root is None and record.image:
                self._root = self.engine.find_layer(Root("", ()), record.key)
            elif self._root is None and (found := self.cache.find("bases", record.key)):
                self._root = self.engine.import_base(record.key, found / TARBALL)
            # An image was removed from Docker. Keys were taken from the old one, so only the same can take its place.
            if self._root is None and self.update().key != record.key:
                raise changed_base()
            return cast(Root, self._root)

    def provider(self) -> Provider:
        return self.distribution.provider(self.engine, self.cache, self.root)

    def lists(self, kind: ListKind = "deb") -> Path:
        """If the record's lists were removed, the archive has only today's, and the record then names those."""
        if kind != "deb":
            return self._any_lists(kind)
        with self._guard:
            provider, old = self.provider(), self.record
            if found := self.cache.find("lists", digest([kind, old.lists, provider.mirror])):
                return found
            state, found = self._fetch_lists(provider)
            if state != old.lists:
                self._record = replace(old, lists=state, updated=_now())
                with self.cache.lock("jails", self.key):
                    if self._stored() == old:  # else another run has updated the jail
                        self.cache.save("jails", self.key, self._record)
            return found

    def _any_lists(self, kind: ListKind) -> Path:
        """Lists that were fetched at some time since the last update, for answers that are checked by their hash."""
        provider = self.provider()

        def fetch(folder: Path) -> None:
            self.need_network("Debian's package lists")
            provider.update(folder, kind)

        return self.cache.obtain("lists", digest([kind, self.record.lists, provider.mirror]), fetch)

    def need_network(self, what: str) -> None:
        if self.offline:
            raise HostError(f"--offline is given, and the cache lacks {what}", "run the command once without --offline")

    def update(self) -> BaseRecord:
        with self._guard:
            record = self._with_packages(again=True)
            renew_choices(self.cache, record.name)
            return record

    def _with_packages(self, *, again: bool) -> BaseRecord:
        """Runs name the base system's packages too, and an update drops the system just when Debian has dropped one."""
        self._record = self._make(again=again)
        Archive(self).packages([package for package in self._record.packages if package.path], self.notify)
        return self._record

    @property
    def key(self) -> str:
        """That of its record in the cache."""
        return base_key(self._image if self.distribution.bootstrapper else None, self.distribution)

    @property
    def _takes_images(self) -> bool:
        return self.engine.name in ENGINES and ENGINES[self.engine.name].images

    def _stored(self) -> BaseRecord | None:
        record, program = self.cache.load("jails", self.key, BaseRecord), self.distribution.bootstrapper
        if record is None and self._image is None and program and not shutil.which(program) and self._takes_images:
            self._image = self.distribution.image
            self.notify(f"{program} is not installed, so the base system is the image {self._image}")
            return self._stored()
        return record

    def _usable(self) -> BaseRecord | None:
        """The stored record, with its system claimed against `gc` before any key is taken from it.

        A system that is made again may have other packages. Offline none can be made, and cached builds still count.
        """
        record = self._stored()
        return record if record and (record.image or self.cache.find("bases", record.key) or self.offline) else None

    def _make(self, *, again: bool) -> BaseRecord:
        old = self._stored()
        with self.cache.lock("jails", self.key):
            if not again and (record := self._usable()):
                return record
            self.need_network("the base system")
            record = old and self._refreshed(old)
            record = record or self._describe(self._new_root(first=old is None))
            self.cache.save("jails", self.key, record)
            return record

    def _refreshed(self, old: BaseRecord) -> BaseRecord | None:
        """The old base with today's lists, if the archive still has each of its packages."""
        found = self.cache.find("bases", old.key)
        if found is None:
            return None
        new = self._describe(self.engine.import_base(old.key, found / TARBALL))
        return new if new.packages == old.packages else None

    def _new_root(self, *, first: bool) -> Root:
        engine = self.engine
        if self._image:
            if not self._takes_images:
                raise needs_images("--base-image" if self.distribution.bootstrapper else f"--base {self._image}")
            return cast("Docker", engine).from_image(self._image)
        self.notify(f"Making the base system, {self.distribution.title}, with {self.distribution.bootstrapper}")
        with self.cache.scratch() as folder:
            expected = self.expected() if first else Expected()
            with head_start_of(self.cache).meanwhile(self.cache, self.distribution, expected) as downloads:
                self.distribution.bootstrap(folder / TARBALL, downloads)
            key = file_digest(folder / TARBALL)
            return engine.import_base(key, self.cache.put("bases", key, folder) / TARBALL)

    def _fetch_lists(self, provider: Provider) -> tuple[str, Path]:
        self.need_network("Debian's package lists")
        self.notify(f"Fetching the package lists of {self.distribution.title}")
        with self.cache.scratch() as folder:
            state = provider.update(folder)
            return state, self.cache.put("lists", digest(["deb", state, provider.mirror]), folder)

    def _describe(self, root: Root) -> BaseRecord:
        provider = self.distribution.provider(self.engine, self.cache, root)
        lists, folder = self._fetch_lists(provider)
        packages = provider.installed(folder)
        self._root = root
        return BaseRecord(
            name=self._image or self.distribution.name,
            image=self._image,
            key=root.key,
            updated=_now(),
            packages=packages,
            lists=lists,
        )


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
