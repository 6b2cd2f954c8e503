"""What a port's tests need besides the port itself: roots, drivers and layers. None of it depends on the build."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from msgspec import structs

from harness.engines.protocol import Root
from harness.jail.drivers import Driver, DriverPlan, Provided, choose_drivers, plan_driver, provide
from harness.jail.foreign.choose import Foreign, choose_foreign
from harness.jail.foreign.install import foreign_folder
from harness.jail.jail import Jail, Resolved
from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.store.meters import ShaderCacheMeter
from harness.store.records import DriverRecord
from harness.store.tracer import perhaps_installing
from harness.suites.checks.table import asked_of, checks_of, layer_of
from harness.suites.pictures.asked import picture_layers
from harness.suites.roots import shared_names
from harness.suites.runners import vulkan_tools
from harness.suites.runners.byte_code import compiled_guest
from harness.suites.running.layers import RECORDER, VALIDATION, VALIDATION_PACKAGE, WITNESS, layer_mount
from harness.suites.running.once import Once
from harness.suites.session import Selection

ROOT = "the tests' root"
Pair = tuple[Suite, Driver | None]


class Ground(Protocol):
    """The part of a `Session` that is known before the build."""

    @property
    def port(self) -> Port: ...
    @property
    def jail(self) -> Jail: ...
    @property
    def selection(self) -> Selection: ...
    @property
    def packages(self) -> tuple[str, ...]: ...
    @property
    def build_packages(self) -> tuple[str, ...]: ...
    @property
    def foreign(self) -> tuple[str, ...]: ...
    @property
    def log(self) -> Callable[[str], None]: ...


class Piece(NamedTuple):
    name: str
    make: Callable[[], object]
    after: tuple[str, ...] = ()


class Provisions:
    """All of a port's suites share one layer of packages, with each driver's layer on top. Nothing is made unasked.

    Any number of threads may ask.
    """

    def __init__(self, ground: Ground) -> None:
        self._ground, self._once = ground, Once()
        selection = ground.selection
        names = selection.drivers or (() if selection.driver_files else ground.port.recipe.drivers)
        self.drivers = choose_drivers(names, selection.driver_files)
        self.installs_foreign = True  # with the shared root, and not on first use
        self.shader_caches: dict[str, ShaderCacheMeter] = {}  # of the drivers that have been used
        self.identities: dict[str, DriverRecord] = {}  # by the key of a driver's plan, with none of the port's files

    @property
    def shared(self) -> Resolved:
        return self._once("shared", lambda: self._ground.jail.resolve(self.shared_names))

    @functools.cached_property
    def shared_names(self) -> list[str]:
        ground = self._ground
        return shared_names(ground.port.recipe, ground.packages, ground.build_packages, ground.foreign)

    @property
    def foreign(self) -> Foreign | None:
        """A Python port has the folder even with no package in it, for the hook that prefers its installed files."""
        ground = self._ground
        wanted = ground.foreign or ground.port.recipe.uses == "python"
        return (
            self._once("foreign", lambda: choose_foreign(ground.jail, ground.foreign, self.shared)) if wanted else None
        )

    def validates(self, suite: Suite) -> bool:
        return suite.no_validation is None or self._ground.selection.validate

    def plan(self, driver: Driver) -> DriverPlan:
        def make() -> DriverPlan:
            jail, selection = self._ground.jail, self._ground.selection
            plan = plan_driver(jail, driver, jail.resolve(vulkan_tools.PACKAGES, on=self.shared))
            suites = [suite for suite in self._ground.port.recipe.tests if suite.needs_vulkan]
            # The validation layer is also the judge of limits.
            if any(self.validates(suite) or "limits" in asked_of(suite, selection) for suite in suites):
                return structs.replace(plan, resolved=jail.resolve([VALIDATION_PACKAGE], on=plan.resolved))
            return plan

        return self._once(("plan", driver.name), make)

    def record(self, driver: Driver) -> DriverRecord:
        from harness.suites.running.identity import identify

        def make() -> DriverRecord:
            if (key := self.plan(driver).key) not in self.identities:
                self.identities[key] = identify(self._ground.jail, driver, self._provide(driver))
            return self.identities[key]

        return self._once(("identity", driver.name), make)

    def pieces(self, pairs: Sequence[Pair], *, identified: bool = True) -> list[Piece]:
        """What these suites need on these drivers, each piece after those that it builds on."""
        return list({piece.name: piece for pair in pairs for piece in self._pieces(*pair, identified)}.values())

    def _pieces(self, suite: Suite, driver: Driver | None, identified: bool) -> Iterator[Piece]:
        ground = self._ground
        yield Piece(ROOT, self._install_shared)
        if driver is None:
            return
        layers = {*map(layer_of, checks_of(ground.port.recipe, suite, ground.selection)), *picture_layers(suite)}
        layers |= {RECORDER} if ground.selection.capture else set()
        first = f"the {WITNESS} layer"  # it brings the compiler for the others
        for layer in (WITNESS, *sorted(layers - {WITNESS, VALIDATION})):
            make = functools.partial(layer_mount, ground.jail, layer, ground.log)
            yield Piece(f"the {layer} layer", make, () if layer == WITNESS else (first,))
        yield Piece("the programs for backtraces", self._compile_catcher, (first,))
        # After the layers, which are the longest chain.
        yield Piece("the harness's Python code", self._compile_python, (ROOT,))
        ready = functools.partial(self.record if identified else self._provide, driver)
        yield Piece(f"the driver {driver.name}", ready, (ROOT,))

    def _shared_root(self) -> Root:
        return self._once("root", lambda: self._ground.jail.root(self.shared, self._ground.log))

    def _install_shared(self) -> None:
        jail, log = self._ground.jail, self._ground.log
        root = self._shared_root()
        if self.installs_foreign and (foreign := self.foreign):
            with perhaps_installing("packages of PyPI and conda-forge"):
                foreign_folder(jail, foreign, root, log)

    def _compile_python(self) -> None:
        vulkan_tools.vulkan_mounts(self._ground.jail, self._shared_root())
        compiled_guest(self._ground.jail, self._shared_root())

    def _compile_catcher(self) -> None:
        from harness.suites.running.backtraces.tools import Tools

        with perhaps_installing("the programs for backtraces"):
            Tools(self._ground.jail, self._ground.log).catcher()

    def _provide(self, driver: Driver) -> Provided:
        def make() -> Provided:
            ground = self._ground
            self._shared_root()
            provided = provide(ground.jail, self.plan(driver), ground.log, ground.port.slug)
            self.shader_caches[driver.name] = ShaderCacheMeter(provided.shader_cache)
            return provided

        return self._once(("provided", driver.name), make)
