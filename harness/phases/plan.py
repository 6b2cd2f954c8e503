"""All that is needed to build one port. A plan can be sent to another machine."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from msgspec import field

from harness.recipe.graph import RUN_KINDS, dependencies
from harness.recipe.port import Port, is_port
from harness.store.records import DebianPackage, PackageRecord, PortRecord, Record
from harness.suites.session import Selection

LogStyle = Literal["dsynth", "poudriere"]


class Settings(Record, frozen=True, kw_only=True):
    until: str = "test"
    force: bool = False
    needs_tree: bool = False  # a cached build stands only if its tree is there too
    retest: bool = False  # green results of an earlier run do not stand
    selection: Selection = field(default_factory=Selection)
    jobs: int = 1
    log_style: LogStyle = "dsynth"
    ccache: bool = True
    cache: bool = True  # off: no earlier build, module or object is used, and the result stands in for none
    clock_days: int = 0  # how far ahead the clock of recipe code runs
    timeout: float = 4 * 3600  # of a phase, unless the recipe sets its own
    silence: float = 3600
    max_output: int = 256 << 20
    memory: int | None = None
    processes: int | None = None


class Need(Record, frozen=True, kw_only=True):
    """A port that has been built, as its dependants see it."""

    name: str
    version: str
    payload: str
    requires: tuple[str, ...]  # the ports and Debian packages without which it cannot be used


class Plan(Record, frozen=True, kw_only=True):
    port: Port
    settings: Settings
    needs: dict[str, Need]  # by origin: each port that it needs, directly or not
    pins: dict[str, tuple[DebianPackage, ...]]
    run_id: str

    def closure(self, names: Iterable[str]) -> tuple[list[str], list[str]]:
        """The ports and the Debian packages among the names, with all that those ports require."""
        found = list(dict.fromkeys(names))
        seen = set(found)
        for name in found:
            more = [other for other in self.needs[name].requires if other not in seen] if is_port(name) else []
            found += more
            seen.update(more)
        return sorted(filter(is_port, seen)), sorted(name for name in seen if not is_port(name))


def need_of(port: Port, package: PackageRecord | None) -> Need:
    """Without a package, as in a dry run, the payload is empty."""
    requires = tuple(sorted({*dependencies(port, RUN_KINDS), *(package.libraries if package else ())}))
    return Need(
        name=port.recipe.name, version=port.version, payload=package.payload if package else "", requires=requires
    )


def needs_among(direct: Iterable[str], built: Mapping[str, Need]) -> dict[str, Need]:
    """Of the ports built so far, the given ones and those that they require."""
    needs: dict[str, Need] = {}
    pending = list(direct)
    for origin in pending:
        if origin not in needs:
            needs[origin] = built[origin]
            pending += filter(is_port, built[origin].requires)
    return needs


class Observer(Protocol):
    """Hears of progress, from several threads."""

    def phase(self, origin: str, name: str) -> None: ...

    def progress(self, origin: str, text: str, share: float | None = None) -> None: ...

    def finished(self, record: PortRecord) -> None: ...


Lease = Callable[[], AbstractContextManager[int]]  # a number of cores, for the length of a block


def show_download(observer: Observer, origin: str, name: str, done: int, total: int | None) -> None:
    of = f" of {total / 1e6:.1f}" if total else ""
    observer.progress(origin, f"{name}: {done / 1e6:.1f}{of} MB", done / total if total else None)
