"""All that changed between the two sides of a case, and the request for a trial with some of it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace as with_fields
from pathlib import Path

from msgspec.structs import replace

from harness.jail.configuration import Configuration
from harness.jail.distributions.table import distribution_of
from harness.jail.drivers import DRIVERS
from harness.jail.jail import Jail
from harness.jail.jobs import Log
from harness.jail.locks import Pins
from harness.phases.plan import Settings
from harness.runs.bisect.change import NOTHING, Change, Choice, Key, causes_of
from harness.runs.bisect.commits import Commits
from harness.runs.bisect.flags import flag_changes, settings_with
from harness.runs.bisect.packages import PACKAGE, Packages
from harness.runs.bisect.port_changes import PLIST, PortChanges
from harness.runs.bisect.side import Side, load_side
from harness.runs.bisect.symptoms import Case, counterpart
from harness.runs.jails import jail_for
from harness.runs.matrix import in_configuration
from harness.runs.request import Request, load_request
from harness.runs.restore.checkout import with_kept_checkout
from harness.store.bisect_record import Cause
from harness.store.files import digest
from harness.text import some

DRIVER, BASE, FLAVOR, ARCHIVE = ("driver",), ("base",), ("flavor",), ("archive",)


class Mixture:
    def __init__(self, case: Case, folder: Path, jail: Jail, settings: Settings, tree: Path | None, log: Log) -> None:
        self._case, self._origin, self._tree = case, case.bad.port.origin, tree
        near: Sequence[Path] = [each for each in (tree, Path.cwd(), case.bad.run.folder) if each]
        self._configurations = [Configuration.named(end.port.configuration) for end in (case.good, case.bad)]
        jail = jail_for(jail, case.good.port.configuration)
        self.good = good = load_side(case.good, folder / "good", jail, settings, tree, near)
        self.bad = bad = load_side(case.bad, folder / "bad", jail, settings, tree, near)
        self._old_settings = good.settings
        if not (case.test and counterpart(case.test, case.good)):  # without --full the test may not run at all
            full = bad.settings.selection.full
            self._old_settings = replace(good.settings, selection=replace(good.settings.selection, full=full))
        self._ports = {
            origin: PortChanges(good.ports.get(origin, port), port, self._built_with(origin))
            for origin, port in (good.ports | bad.ports).items()
        }
        self.packages = Packages(self._searched(good, jail), self._searched(bad, jail), self._driver_names(), jail, log)
        own = [change for origin in self._ports for change in self._of_port(origin)]
        found = (Commits(self._ports[c.key[1]], c.key, folder / digest(c.key), near) for c in own)
        self.commits = {each.key: each for each in found if each.exist}
        built = {name for origin in self._ports for name in self._built_with(origin)}
        self.changes = self._ordered([*own, *self._of_the_run()], list(self.packages.changes(built)), jail)

    def _built_with(self, origin: str) -> set[str]:
        return self.good.built_with.get(origin, set()) | self.bad.built_with.get(origin, set())

    @property
    def _bases_mix(self) -> bool:
        """Debian's releases share packages, and an image may be of any distribution."""
        old, new = self._configurations
        return old.base == new.base or not (old.is_image or new.is_image)

    def _searched(self, side: Side, jail: Jail) -> dict[str, Pins]:
        case = self._case
        drivers = {case.good.driver, case.bad.driver, *(test.driver for test in case.others)}
        if case.keywords(with_others=False) is None:
            drivers = {driver.name for driver in side.end.port.drivers}
        drivers &= DRIVERS.keys()
        return {
            origin: side.searched(origin, jail, drivers if case.is_tested and origin == self._origin else None)
            for origin in side.locks
            if self._bases_mix
        }

    def _driver_names(self) -> dict[str, str]:
        """The package of the driver on which it fails."""
        if not (driver := DRIVERS.get(self._case.bad.driver or "")):
            return {}
        return {name.partition("/")[0]: driver.name for name in (*driver.install, driver.unpack) if name}

    def _of_port(self, origin: str) -> Iterator[Change]:
        for change in self._ports[origin].changes():
            if origin == self._origin and (change.builds or self._case.is_tested):
                yield change
            elif origin != self._origin and change.builds:
                yield with_fields(change, causes=tuple(self.named(change.key, cause) for cause in change.causes))

    def named(self, key: Key, cause: Cause) -> Cause:
        """A change in a port that is only needed goes by the name of that port."""
        if key[1] == self._origin:
            return cause
        detail = f"{cause.kind} {cause.name}" + f": {cause.detail}" * bool(cause.detail)
        return replace(cause, kind="port", name=key[1], detail=detail)

    def _of_the_run(self) -> Iterator[Change]:
        (old, new), good, bad = self._configurations, self._case.good, self._case.bad
        if good.driver != bad.driver:
            versions = [next((d.version for d in end.port.drivers if d.name == end.driver), "") for end in (good, bad)]
            names, detail = (str(good.driver), str(bad.driver)), " -> ".join(filter(None, versions))
            yield Change(
                DRIVER, (Cause(kind="driver", name=names[1], old=names[0], new=names[1], detail=detail),), False
            )
        yield from flag_changes(self._old_settings, self.bad.settings, tested=self._case.is_tested)
        if old.flavor != new.flavor:
            before, after = (each.flavor.name or each.flavor.compiler for each in (old, new))
            yield Change(FLAVOR, (Cause(kind="option", name="--flavor", old=before, new=after),))
        if self._origin in self.good.locks.keys() - self.bad.locks.keys():
            detail = "the bad run could not choose its packages"
            yield Change(ARCHIVE, (Cause(kind="package", name="archive", old="as then", new="as now", detail=detail),))

    def _ordered(self, own: list[Change], packages: list[Change], jail: Jail) -> list[Change]:
        """First what needs no new build, then git sources, which stand for many commits. Another base comes last."""
        old, new = (distribution_of(each.base).name for each in self._configurations)
        base = {package.name for package in jail.base.record.packages}
        stuck = [change for change in packages if old != new and not self.packages.fit_on(base, change)]
        changes = [*own, *(change for change in packages if change not in stuck)]
        changes.sort(key=lambda change: (change.builds, change.key not in self.commits))
        detail = f"with {some([cause.name for cause in causes_of(stuck)], 8)}" if stuck else ""
        cause = Cause(kind="option", name="--base", old=old, new=new, detail=detail)
        return [*changes, *([Change(BASE, (cause,))] if old != new else [])]

    @property
    def cuts(self) -> list[Change]:
        """The first trials should end after these."""
        free = [change for change in self.changes if not change.builds]
        return [*free[-1:], *(change for change in self.changes if change.key in self.commits)]

    def without(self, choice: Choice, changes: Collection[Change]) -> Choice:
        """Also without all that would take one of them along."""
        causes, of_packages = set(causes_of(changes)), any(change.key[0] == PACKAGE for change in changes)
        return frozenset(
            change
            for change in choice.difference(changes)
            if causes.isdisjoint(change.along) and not (of_packages and change.key == BASE)
        )

    def patches_to_follow(self, choice: Choice, origin: str, rejected: Collection[str]) -> Choice:
        """The changes to old patches that do not apply to the new source."""
        port, taken = self._ports[origin], _keys(choice)
        if taken.isdisjoint((*port.entries, port.key("checkout"))):
            return NOTHING
        wanted = {port.key("patch", name) for name in rejected} - taken
        return frozenset(change for change in self.changes if change.key in wanted)

    def driver(self, choice: Choice) -> str | None:
        return (self._case.bad if DRIVER in _keys(choice) else self._case.good).driver

    def pins(self, choice: Choice) -> dict[str, Pins]:
        """A root that is not searched comes from the run whose base the trial has."""
        taken, (old, new) = _keys(choice), self._configurations
        sources = {source for key in taken if key[0] == PACKAGE for source in key[1:]}
        mixed = self.packages.pins(self.packages.sources if BASE in taken else sources)
        sides = [self.bad, self.good] if old.base != new.base and BASE not in taken else [self.good, self.bad]
        sides = sides if self._bases_mix else sides[1:]
        pins = {
            origin: {request: root for side in sides for request, root in side.locks.get(origin, {}).items()}
            | dict(mixed.get(origin, {}))
            for origin in self._ports
        }
        pins |= {self._origin: {}} if ARCHIVE in taken else {}
        # What the engine none recorded are the system's own packages, which no other root can be given.
        return {
            origin: {request: root for request, root in own.items() if any(package.path for package in root)}
            for origin, own in pins.items()
        }

    def request(self, choice: Choice, tree: Path, *, with_others: bool, plist: bool) -> Request:
        """`tree` is an empty folder. Without `plist`, no port is held to its list of files."""
        taken, case = _keys(choice), self._case
        commits = {change.key[1]: change for change in choice if change.commit}
        for origin, port in self._ports.items():
            if change := commits.get(origin):
                self.commits[change.key].lay_out(tree, taken, str(change.commit))
            else:
                port.lay_out(tree, taken, {})
            if not plist:
                (replace(port.new, tree=tree).folder / PLIST).unlink(missing_ok=True)
        settings = settings_with(self._old_settings, self.bad.settings, taken)
        selection = settings.selection
        if keywords := case.keywords(with_others=with_others):
            others = (test.driver for test in case.others if with_others and case.good.driver == case.bad.driver)
            drivers = tuple(filter(None, dict.fromkeys((self.driver(choice), *others))))
            # A shard answers for its own tests alone, and a cluster does not divide it further.
            selection = replace(selection, keywords=keywords, drivers=drivers, shard=(1, 1) if case.test else None)
        old, new = self._configurations
        configuration = Configuration((new if BASE in taken else old).base, (new if FLAVOR in taken else old).flavor)
        settings = in_configuration(replace(settings, until=case.phase, selection=selection), configuration.name)
        recorded = {origin: port.options(taken) for origin, port in self._ports.items()}
        request = load_request(tree, [self._origin], settings, snapshot_of=self._tree or tree, recorded=recorded)
        ports = {origin: with_kept_checkout(port, as_written=True) for origin, port in request.ports.items()}
        return replace(request, ports=ports, pins=self.pins(choice), command="bisect")


def _keys(choice: Choice) -> set[Key]:
    return {change.key for change in choice}
