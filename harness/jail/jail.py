"""The jail: turns names of Debian packages into an exact set, and that set into a root."""

import copy
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct

from harness.engines.protocol import Engine, Root
from harness.errors import HostError
from harness.jail.archive import Archive
from harness.jail.base import Base, changed_base
from harness.jail.jobs import Log, with_lines
from harness.jail.locks import Pins, is_foreign_request, request_of
from harness.pool import downloading
from harness.store.files import digest
from harness.store.records import DebianPackage
from harness.store.tracer import installing, perhaps_installing, span

NOT_INSTALLABLE = "dpkg could not install the dependencies"


class Resolved(Struct, frozen=True):
    """A root, exactly: its parent and the packages that its own layer adds."""

    key: str
    packages: tuple[DebianPackage, ...]
    parent: "Resolved | None"  # None for the base
    request: str = ""  # the wanted names, with those of the parents
    everything: tuple[DebianPackage, ...] = ()  # all that the root holds

    @property
    def content(self) -> str:
        """The same on every machine, unlike `key`, which goes back to the bytes of this machine's base system."""
        return digest(sorted((package.name, package.version, package.sha256) for package in self.everything))


class Jail:
    def __init__(self, base: Base) -> None:
        self.base = base
        self.cache = base.cache
        self.archive = Archive(base)
        self.pins: Pins = {}
        self.foreign_pins: Pins = {}  # of PyPI and conda-forge, which hold under every engine
        self.unpinned: list[str] = []  # in words: what a run that uses a lock had to choose itself
        self.used: dict[str, tuple[DebianPackage, ...]] = {}  # what has been resolved, to be pinned later
        self._resolved: dict[tuple[str, str], Resolved] = {}
        self._roots: dict[str, Root] = {}

    def close(self) -> None:
        """Leave what it has used of the cache to `gc` and to later runs."""
        self.cache.claims.release_all()

    def for_port(self, pins: Pins) -> "Jail":
        """A view of the jail with its own `used`, in which a pinned request gets the pinned packages."""
        view = copy.copy(self)
        view.pins = {request: root for request, root in pins.items() if not is_foreign_request(request)}
        view.foreign_pins = {request: root for request, root in pins.items() if is_foreign_request(request)}
        view.used, view.unpinned = {}, []
        view._resolved = {} if view.pins or self.pins else self._resolved
        return view

    @property
    def engine(self) -> Engine:
        return self.base.engine

    @property
    def architecture(self) -> str:
        return self.base.record.architecture

    @property
    def takes_pins(self) -> bool:
        """The engine none has the packages that the system has."""
        return self.base.record.key != "none"

    @property
    def identity(self) -> str | None:
        """What tells this kind of root from mmdebstrap's, so that neither's builds stand in for the other's."""
        return self.base.record.image and f"{self.base.record.image} {self.base.record.key}"

    def resolve(self, names: Iterable[str], on: Resolved | None = None) -> Resolved:
        """A name is a package or `package/suite`. The answer is cached until the package lists are updated."""
        record = self.base.record
        parent = on or Resolved(record.key, record.packages, None, "", record.packages)
        request = request_of([*names, *parent.request.split()])
        if (parent.key, request) not in self._resolved:
            wanted = self.pins[request] if request in self.pins else self._everything(request)
            present = {(package.name, package.version) for package in parent.everything}
            added = tuple(package for package in wanted if (package.name, package.version) not in present)
            by_name = {package.name: package for package in (*parent.everything, *wanted)}
            key = digest([parent.key, added]) if added else parent.key
            everything = tuple(by_name[name] for name in sorted(by_name))
            self._resolved[parent.key, request] = Resolved(key, added, parent, request, everything)
        resolved = self._resolved[parent.key, request]
        self.used[request] = resolved.everything
        return resolved

    def _everything(self, request: str) -> tuple[DebianPackage, ...]:
        record = self.base.record
        names = sorted({*request.split(), *self.base.distribution.tools} - {p.name for p in record.packages})

        def resolve(lists: Path) -> tuple[DebianPackage, ...]:
            return self.base.provider().resolve(lists, names)

        added = self._remembered(lambda lists: [record.key, lists, names], resolve) if names else ()
        return tuple({package.name: package for package in (*record.packages, *added)}.values())

    def package(self, name: str) -> DebianPackage:
        """One package, without what it depends on."""
        request = f"only:{name}"
        self.used[request] = self.pins.get(request) or self._remembered(
            lambda lists: [lists, name], lambda lists: (self.base.provider().show(lists, name),)
        )
        return self.used[request][0]

    def pin(self, request: str) -> tuple[DebianPackage, ...]:
        """What a lock holds for the request."""
        if request.startswith("only:"):
            return (self.package(request.removeprefix("only:")),)
        return self.resolve(request.split()).everything

    def _remembered(
        self, question: Callable[[str], object], ask: Callable[[Path], tuple[DebianPackage, ...]]
    ) -> tuple[DebianPackage, ...]:
        """An answer from the package lists. It is filed under the hash of those that gave it, which may be new."""

        def key() -> str:
            return digest(question(self.base.record.lists))

        if (answer := self.cache.load("resolutions", key(), tuple[DebianPackage, ...])) is not None:
            return answer
        with span("install", "choosing packages"), self.cache.lock("resolutions", key()):
            if (answer := self.cache.load("resolutions", key(), tuple[DebianPackage, ...])) is None:
                answer = ask(self.base.lists())
                self.cache.save("resolutions", key(), answer)
        return answer

    def download(self, packages: Sequence[DebianPackage], log: Log) -> list[Path]:
        with downloading():
            files = self.archive.packages(packages, log, locked=bool(self.pins))
        if self.pins:
            self.archive.share(packages)
        return files

    def root(self, resolved: Resolved, log: Log) -> Root:
        """The root, with any layer that it lacks installed now."""
        if resolved.parent is None:
            if self.base.root.key != resolved.key:
                raise changed_base()
            return self.base.root
        if resolved.key not in self._roots:
            parent = self.root(resolved.parent, log)
            if not resolved.packages:
                return parent
            with ExitStack() as stack:
                with perhaps_installing("packages, for another port or run"):
                    stack.enter_context(self.cache.lock("layers", resolved.key))
                found = self.engine.find_layer(parent, resolved.key)
                self._roots[resolved.key] = found or self._install(parent, resolved, log)
        return self._roots[resolved.key]

    def _install(self, parent: Root, resolved: Resolved, log: Log) -> Root:
        number = f"{len(resolved.packages)} package{'s' * (len(resolved.packages) != 1)}"
        self.base.notify(f"Downloading and installing {number} for the container; later runs reuse them")
        with installing(number):
            files = self.download(resolved.packages, log)
            log(f"=>> Installing a set of {number}")
            with self.cache.scratch() as folder:
                job = self.base.provider().installation(parent, files, folder)
                root, lines = with_lines(lambda output: self.engine.make_layer(resolved.key, job, output))
        if root is None:
            raise HostError("\n".join((f"{NOT_INSTALLABLE}:", *lines[-25:])))
        return root
