"""Which packages of a run may go in. Every package of the repository must stay installable, as it was tested."""

from collections.abc import Iterator, Mapping

from harness.errors import InputError
from harness.maintain.publishing.packages import Package
from harness.maintain.publishing.state import Entry
from harness.recipe.tree import load_port
from harness.runs.folder import TREE
from harness.runs.run import Run
from harness.runs.wording import trouble
from harness.store.records import PortRecord


def check_publishable(run: Run) -> None:
    record = run.record
    if record.outcome == "interrupted":
        raise InputError(f"the run {run.id} was interrupted, or is still running", "give a run that has finished")
    if record.shard:
        raise InputError(f"the run {run.id} holds one shard of the tests", "join the shards with `harness merge` first")
    if record.command not in ("build", "test", "nightly", "merge"):
        hint = "give a run of `harness build`, `test`, `nightly` or `merge`"
        raise InputError(f"the run {run.id} is one of `harness {record.command}`", hint)
    if not record.ports:
        why = f": {record.failure.message}" if record.failure else ""
        raise InputError(f"the run {run.id} built no port{why}", "`harness runs` lists the others")


def why_red(port: PortRecord) -> str:
    return "" if port.green and port.package else trouble(port) if not port.green else "the run made no package of it"


def why_untested(run: Run, port: PortRecord) -> str:
    """Why a green port has not shown that its package is good."""
    if port.incremental:
        return "its build was brought up to date, and may not reproduce; `harness build --force` makes a clean one"
    if port.baseline_edits:
        return "it is green only by the baselines that this run wrote; review them, and test it again"
    if port.unaffected:
        return "--affected left some of its tests out"
    if port.suites and not run.record.keywords:
        return ""
    if port.suites:
        return "-k chose only some of its tests"
    try:
        has_tests = bool(load_port(run.folder / TREE, port.origin).recipe.tests)
    except InputError as error:
        return f"its tests did not run, and the run does not show that it has none: {error.message}"
    return f"its tests did not run; name {port.origin} in a build that runs them" if has_tests else ""


class Admission:
    """`out` has the reason of each port that stays out, by its origin."""

    def __init__(
        self, packages: Mapping[str, Package], offers: Mapping[str, Entry], published: Mapping[str, Entry]
    ) -> None:
        self._packages, self._offers, self._published = packages, offers, published
        self.out: dict[str, str] = {}
        self.follows: dict[str, str] = {}  # for those that stay out only because another port does: that port

    def is_new(self, origin: str) -> bool:
        return origin in self._offers and self._offers[origin] != self._published.get(self._packages[origin].name)

    @property
    def going_in(self) -> list[str]:
        return [origin for origin in self._offers if self.is_new(origin) and origin not in self.out]

    @property
    def listing(self) -> dict[str, Entry]:
        """What the repository would hold, by package."""
        return {**self._published, **{self._packages[origin].name: self._offers[origin] for origin in self.going_in}}

    def hold(self, reasons: Mapping[str, str]) -> None:
        """Keep these ports out, and then all that cannot go in without them."""
        self.out = {**reasons, **self.out}
        while found := next(self._consequences(), None):
            origin, self.out[found[0]], other = found
            self.follows |= {origin: other} if other in self.out else {}

    def _consequences(self) -> Iterator[tuple[str, str, str]]:
        """A port that cannot go in, why not, and which other port it waits for."""
        listing, users = self.listing, dict[str, list[Entry]]()
        for entry in listing.values():
            for name in entry.ports:
                users.setdefault(name, []).append(entry)
        for origin in self.going_in:
            package, offer = self._packages[origin], self._offers[origin]
            for need in sorted(need for need in package.needs if need in self.out):
                yield origin, f"it needs {need}, which stays out", need
            for user in (user for user in users.get(package.name, ()) if user.ports[package.name] != offer.version):
                yield origin, self._in_use(user, user.ports[package.name]), user.origin
            for giver in (listing[name] for name in offer.takes_from if name in listing):
                for path in sorted(package.paths.keys() & giver.paths):
                    yield origin, f"{path} moves here from {giver.origin}, whose new package stays out", giver.origin

    def _in_use(self, user: Entry, version: str) -> str:
        start = f"the published package of {user.origin} was built with its version {version}"
        if user.origin in self.out:
            return f"{start}, and its new one stays out"
        return f"{start}; build both in one run, or give `publish --remove {user.origin}`"
