"""All that is needed to build one port. A plan can be sent to another machine."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import field, json

from harness.jail.locks import Pins
from harness.recipe.graph import RUN_KINDS, dependencies
from harness.recipe.port import Port, is_port
from harness.store.records import PackageRecord, Record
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
    cache: bool = True  # off: no earlier build, module, object or result is used, and none is kept
    incremental: bool = False  # a checkout's kept build tree may be brought up to date
    no_lock: bool = False  # a project's lock is not used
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
    port: Port  # in the run's snapshot
    settings: Settings
    needs: dict[str, Need]  # by origin: each port that it needs, directly or not
    pins: Pins  # empty unless the run is locked
    run_id: str
    lock: Pins = field(default_factory=dict)  # the port's own, from which the drift is reported
    lock_fault: str | None = None  # why that lock cannot be read
    advice: tuple[str, ...] = ()  # what is probably a slip in the port's folder
    provenance: bytes | None = None  # of the package that this build is to reproduce
    built_by: str | None = None  # the run whose build is to be tested, where another machine made it

    @property
    def only_glsl(self) -> bool:
        return self.provenance is not None and took_all_for_glsl(self.provenance)

    def closure(self, names: Iterable[str]) -> tuple[list[str], list[str]]:
        """The ports and the Debian packages among the names, with all that those ports require."""
        found = list(dict.fromkeys(names))
        seen = set(found)
        for name in found:
            more = [other for other in self.needs[name].requires if other not in seen] if is_port(name) else []
            found += more
            seen.update(more)
        return sorted(filter(is_port, seen)), sorted(name for name in seen if not is_port(name))


def took_all_for_glsl(provenance: bytes) -> bool:
    """Whether the package is of the release that took every shader for GLSL. Only that has this input."""
    return "shader compiler" in json.decode(provenance)["inputs"]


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
