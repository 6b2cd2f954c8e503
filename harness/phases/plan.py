"""All that is needed to build one port. A plan can be sent to another machine."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import field, json
from msgspec.structs import replace

from harness.jail.configuration import Configuration
from harness.jail.locks import Pins
from harness.phases.package.control import control_value
from harness.recipe.foreign import is_foreign
from harness.recipe.graph import RUN_KINDS, dependencies
from harness.recipe.port import Port, is_port
from harness.store.inputs import Input
from harness.store.records import PackageRecord, Record
from harness.suites.session import Selection

LogStyle = Literal["dsynth", "poudriere"]
# What the pins must cover: all, the build, or nothing. Under "off" the lock only shows the drift.
Locking = Literal["all", "build", "loose", "off"]
LIMITS = ("timeout", "silence", "max_output", "memory", "processes")  # among the settings
REQUIRES_FIELD = "Harness-Requires"  # of a package: what it needs of PyPI and conda-forge, as a JSON list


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
    incremental: bool = False  # a kept build tree may be brought up to date
    remembered: bool = True  # the port's next build says what changed since this one
    no_lock: bool = False  # a project's lock is not used
    bases: tuple[str, ...] = ()  # each port is built on each of these, in each flavor
    flavors: tuple[str, ...] = ()
    clock_days: int = 0  # how far ahead the clock of recipe code runs
    timeout: float = 4 * 3600  # of a phase, unless the recipe sets its own
    silence: float = 3600
    max_output: int = 256 << 20
    memory: int | None = None
    processes: int | None = None


def limits_of(settings: Settings) -> dict[str, int | float]:
    """Those that are not the defaults."""
    return {name: value for name in LIMITS if (value := getattr(settings, name)) != getattr(Settings(), name)}


def with_limits(settings: Settings, recorded: Mapping[str, int | float]) -> Settings:
    """A recorded limit stands unless the settings have their own."""
    return replace(settings, **{name: recorded[name] for name in LIMITS if name in recorded} | limits_of(settings))


class Need(Record, frozen=True, kw_only=True):
    """A port that has been built, as its dependants see it."""

    name: str
    version: str
    payload: str
    package_version: str = ""
    requires: tuple[str, ...]  # the ports and packages without which it cannot be used


class Plan(Record, frozen=True, kw_only=True):
    port: Port  # in the run's snapshot
    settings: Settings
    needs: dict[str, Need]  # by origin: each port that it needs, directly or not
    pins: Pins  # empty unless the run uses a lock
    run_id: str
    locking: Locking = "build"
    lock: Pins = field(default_factory=dict)  # the port's own, from which the drift is reported
    lock_fault: str | None = None  # why that lock cannot be read
    advice: tuple[str, ...] = ()  # what is probably a slip in the port's folder
    provenance: bytes | None = None  # of the package that this build is to reproduce
    built_by: str | None = None  # the run whose build is to be tested, where another machine made it

    @property
    def only_glsl(self) -> bool:
        return self.provenance is not None and took_all_for_glsl(self.provenance)

    @property
    def is_edited(self) -> bool:
        """Whether its build tree is kept and brought up to date. For a port of a tree, --affected is the sign."""
        return self.settings.incremental and bool(self.port.checkout or self.settings.selection.affected)

    def has(self, feature: Input) -> bool:
        """Whether the package gets something that an earlier harness left out, as one that is built again may not."""
        return self.provenance is None or feature.label in json.decode(self.provenance)["inputs"]

    def closure(self, names: Iterable[str]) -> tuple[list[str], list[str]]:
        """The ports and the Debian packages among the names, with all that those ports require."""
        seen = self._reached(names)
        packages = {"python3" if is_foreign(name) else name for name in seen if not is_port(name)}
        return sorted(filter(is_port, seen)), sorted(packages)

    def foreign(self, names: Iterable[str]) -> list[str]:
        """The same for what comes from PyPI and conda-forge."""
        return sorted(filter(is_foreign, self._reached(names)))

    def _reached(self, names: Iterable[str]) -> set[str]:
        found = list(dict.fromkeys(names))
        seen = set(found)
        for name in found:
            more = [other for other in self.needs[name].requires if other not in seen] if is_port(name) else []
            found += more
            seen.update(more)
        return seen


def lock_command(port: Port) -> str:
    command = "harness lock" if port.is_project else f"harness lock {port.origin}"
    return " ".join((command, *Configuration.named(port.configuration).flags))


def took_all_for_glsl(provenance: bytes) -> bool:
    """Whether the package is of the release that took every shader for GLSL. Only that has this input."""
    return "shader compiler" in json.decode(provenance)["inputs"]


def need_of(port: Port, package: PackageRecord | None) -> Need:
    """Without a package, as in a dry run, the payload is empty."""
    names = {name for name in dependencies(port, RUN_KINDS) if not is_foreign(name)}
    if package:
        names.update(package.libraries)
        names.update(json.decode(control_value(package.control, REQUIRES_FIELD) or "[]", type=list[str]))
    return Need(
        name=port.recipe.name,
        version=port.version,
        payload=package.payload if package else "",
        package_version=control_value(package.control, "Version") if package else "",
        requires=tuple(sorted(names)),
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
