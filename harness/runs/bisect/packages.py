"""The packages that changed between two runs, and installable roots that have only some of those changes.

The packages of one source move together. A source that cannot move alone takes others along.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from contextlib import suppress

from harness.errors import HostError, InputError
from harness.jail.jail import Jail
from harness.jail.jobs import Log
from harness.jail.locks import Pins, is_foreign_request
from harness.jail.tools import fetch_packages
from harness.runs.bisect.change import Change
from harness.runs.bisect.relations import Relations, Root, read_control
from harness.runs.bisect.roots import Pair, alone, compared
from harness.store.bisect_record import Cause
from harness.store.records import DebianPackage

Versions = tuple[DebianPackage | None, DebianPackage | None]
PACKAGE = "package"


class Packages:
    """`old` and `new` are the ports' locks, by origin. `drivers` has the driver's name for each of their packages."""

    def __init__(
        self, old: Mapping[str, Pins], new: Mapping[str, Pins], drivers: Mapping[str, str], jail: Jail, log: Log
    ) -> None:
        self._drivers = drivers
        self._pairs = {origin: list(compared(old.get(origin, {}), new.get(origin, {}))) for origin in {*old, *new}}
        differing = [(pair, each) for pair in self._compared for each in pair.differing]
        everything = {p for lock in (*old.values(), *new.values()) for root in lock.values() for p in root}
        lacking = _fetch(everything, jail, log) if differing and jail.takes_pins else set()
        files = {p: jail.cache.find("debs", p.sha256) for p in everything if differing and p.sha256}
        self._relations = Relations({p: read_control(file / "package.deb") for p, file in files.items() if file})
        self._changed: dict[str, list[Versions]] = defaultdict(list)
        for pair, versions in differing:
            self._changed[self._source(pair, next(filter(None, versions)).name)].append(versions)
        swaps = {before: after for _, (before, after) in differing if before and after}
        for origin, pairs in self._pairs.items():
            ours, theirs, paired = old.get(origin, {}), new.get(origin, {}), {pair.request for pair in pairs}
            pairs += alone({r: ours[r] for r in ours.keys() - paired}, theirs, swaps, is_old=True)
            back = {after: before for before, after in swaps.items()}
            pairs += alone({r: theirs[r] for r in theirs.keys() - paired}, ours, back, is_old=False)
        # What is wrong in the good run's own roots is only wrong to this reading of the rules.
        self._tolerated = {trouble for pair in self._compared for trouble in self._relations.troubles(pair.old)}

        def lack(side: int) -> set[str]:
            return {source for source, each in self._changed.items() if any(v[side] in lacking for v in each)}

        self._only_new = self._closure(lack(0), self._compared) if jail.takes_pins else set(self._changed)
        self._only_old = (
            {s for s in self._changed if self._closure({s}, self._compared) & lack(1)} if lack(1) else set()
        )

    @property
    def _compared(self) -> list[Pair]:
        return [pair for pairs in self._pairs.values() for pair in pairs if pair.compared]

    @property
    def held(self) -> tuple[Cause, ...]:
        """These cannot be varied, since one of their versions cannot be had."""
        return tuple(map(self._cause, sorted(self._only_new | self._only_old)))

    @property
    def sources(self) -> set[str]:
        return self._changed.keys() - self._only_old

    @property
    def names(self) -> set[str]:
        return {package.name for each in self._changed.values() for pair in each for package in pair if package}

    def changes(self, of_builds: Collection[str]) -> Iterator[Change]:
        """Each after those that it takes along. `of_builds` are the hashes of the packages that builds had."""
        together = defaultdict(list)
        for source in sorted(self.sources - self._only_new):
            together[frozenset(self._closure({source, *self._only_new}, self._compared) - self._only_new)].append(
                source
            )
        for moved, sources in sorted(together.items(), key=lambda item: len(item[0])):
            builds = any(
                p and p.sha256 in of_builds for source in moved for each in self._changed[source] for p in each
            )
            along = tuple(map(self._cause, sorted(moved.difference(sources))))
            yield Change((PACKAGE, *sources), tuple(map(self._cause, sources)), builds, along)

    def fit_on(self, base: Collection[str], change: Change) -> bool:
        """Whether it can be installed on a base system with these packages, of which a layer cannot remove any."""
        moved = self._closure({*change.key[1:], *self._only_new}, self._compared)
        return not any(
            trouble not in self._tolerated
            for pair in self._compared
            for trouble in self._relations.troubles(
                {n: p for n, p in pair.old.items() if n in base} | dict(self._root(pair, moved))
            )
        )

    def pins(self, taken: Set[str]) -> dict[str, Pins]:
        moved = self._closure({*taken, *self._only_new}, self._compared)
        return {
            origin: {pair.request: tuple(self._root(pair, self._closure(moved, [pair])).values()) for pair in pairs}
            for origin, pairs in self._pairs.items()
        }

    def _source(self, pair: Pair, name: str) -> str:
        if is_foreign_request(pair.request):
            return f"{pair.request.partition(':')[0]}:{name}"
        if pair.request.startswith("tool:"):
            return pair.request.removeprefix("tool:")
        return self._relations.control(pair.new.get(name) or pair.old[name]).source

    def _root(self, pair: Pair, taken: Set[str]) -> Root:
        root, names = {}, list({**pair.old, **pair.new})
        names = names if ":" in pair.request else sorted(names)  # as a run orders them, so that its layer serves
        for name in names:
            first, second = (pair.new, pair.old) if self._source(pair, name) in taken else (pair.old, pair.new)
            if package := first.get(name) or (second[name] if pair.seeds is not None else None):
                root[name] = package
        return root if pair.seeds is None else self._relations.needed(root, sorted(pair.seeds))

    def _closure(self, taken: Set[str], pairs: list[Pair]) -> set[str]:
        """With all that must move too. There is always an end, since the bad run's roots were installable."""
        moved = set(taken)
        while more := {source for pair in pairs if ":" not in pair.request for source in self._cures(pair, moved)}:
            moved |= more
        return moved

    def _cures(self, pair: Pair, moved: Set[str]) -> Iterator[str]:
        if pair.old == pair.new:
            return
        root = self._root(pair, moved)
        for trouble in self._relations.troubles(root):
            names = [trouble.package.name, *self._relations.meeting(pair.new, trouble.lacks), trouble.clashes]
            sources = (self._source(pair, name) for name in names if name and root.get(name) != pair.new.get(name))
            if trouble not in self._tolerated and (
                cure := next((s for s in sources if s not in moved and s in self._changed), None)
            ):
                yield cure

    def _cause(self, source: str) -> Cause:
        named = {next(filter(None, versions)).name: versions for versions in self._changed[source]}
        name = min(named, key=lambda name: (name not in self._drivers, None in named[name], name != source, name))
        old, new = (package.version if package else "" for package in named[name])
        detail = ", ".join(sorted(named)) if set(named) != {source.rpartition(":")[2]} else ""
        if name in self._drivers:
            return Cause(kind="driver", name=self._drivers[name], old=old, new=new, detail=detail)
        return Cause(kind="package", name=source, old=old, new=new, detail=detail)


def _fetch(packages: Set[DebianPackage], jail: Jail, log: Log) -> set[DebianPackage]:
    """Gives those that no archive and no cache has any longer. A cluster's workers get the others."""
    lacking = {package for package in packages if not package.path}
    debs = sorted((p for p in packages - lacking if p.path.endswith(".deb")), key=lambda package: package.path)
    with suppress(HostError):
        jail.archive.packages(debs, log)
    jail.archive.share(debs)
    for package in packages - lacking - set(debs):
        try:
            fetch_packages(jail, [package], log)
        except (HostError, InputError):
            lacking.add(package)
    return lacking | {package for package in debs if not jail.cache.find("debs", package.sha256 or "unknown")}
