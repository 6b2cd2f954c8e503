"""A side's driver, in the version that its run had, in the root of a `kernels` port."""

import re
from contextlib import ExitStack
from functools import cached_property

from msgspec.structs import replace

from harness.engines.protocol import Job
from harness.jail.drivers import DRIVERS, DriverPlan, driver_packages, plan_driver, provide
from harness.jail.jail import Jail
from harness.jail.jobs import Log
from harness.jail.locks import Pins, read_lock, request_of
from harness.recipe.places import BASE_ENV
from harness.recipe.schema import Recipe, Suite
from harness.recipe.tree import load_port
from harness.runs.jails import jail_for
from harness.runs.restore.run import copy_run_tree
from harness.runs.shrink.replay import Replayer, replayer
from harness.runs.shrink.sides import Side
from harness.store.files import make_folder
from harness.store.records import DebianPackage
from harness.suites.checks.protocol import Ground
from harness.suites.checks.setup import setup_on
from harness.suites.checks.table import CHECKS
from harness.suites.roots import roots_of_tests, shared_names
from harness.suites.runners.vulkan_tools import VULKAN_ENV, vulkan_mounts
from harness.suites.running.layers import CHECKER, layer_mount, layers_env
from harness.suites.session import Selection

IN_THE_SHADER = tuple(name for name, check in CHECKS.items() if check.layer == CHECKER and check.default)
_OF_DRIVERS = re.compile(r"(GALLIVM|LP|LVP|MESA|NIR|SWIFTSHADER|RADV|ACO|ANV|INTEL|NVK|__GL)_\w+")
_RECIPE = Recipe(name="case", version="1", tests=(Suite(name="kernels", runner="kernels"),))
_SHARED = shared_names(_RECIPE, (), (), ())


class Bench:
    """`stack` owns its containers."""

    def __init__(self, side: Side, jail: Jail, stack: ExitStack, log: Log) -> None:
        self.side, self._stack, self._log = side, stack, log
        self._driver, self._today = DRIVERS[side.driver], jail_for(jail, side.port.configuration).for_port({})
        with jail.cache.scratch() as folder:
            port = load_port(copy_run_tree(side.run, folder / "tree"), side.port.origin, side.port.options)
            lock = replace(port, configuration=side.port.configuration).lock_file
            self.pins = self._older(read_lock(lock).pins()) if lock.is_file() and jail.takes_pins else {}
        env = next((suite.env for suite in port.recipe.tests if suite.name == side.test.suite), {})
        # The suite's settings of the driver, on which the fault may depend.
        self.env = {name: value for name, value in env.items() if _OF_DRIVERS.fullmatch(name) and "$" not in value}
        self._jail = self._today.for_port(self.pins)

    def _older(self, recorded: Pins) -> Pins:
        """What must be pinned, where the run's driver is not today's: its package, and those that came with it."""
        driver, jail = self._driver, self._today
        if driver.unpack:
            then = recorded.get(request := f"only:{driver.unpack}")
            return {request: then} if then and then != jail.pin(request) else {}
        own = set(driver_packages(jail, driver))
        brought: dict[str, DebianPackage] = {}
        for request, root in recorded.items():
            if own and own <= set(request.split()) and (beneath := request_of(set(request.split()) - own)) in recorded:
                brought |= {package.name: package for package in set(root) - set(recorded[beneath])}
        requests = [each.request for each in roots_of_tests(jail, _RECIPE, _SHARED, [driver])]
        now = {request: jail.pin(request) for request in requests if own and own <= set(request.split())}
        if all(brought.get(package.name, package) == package for root in now.values() for package in root):
            return {}
        return {
            request: tuple(({each.name: each for each in root} | brought).values()) for request, root in now.items()
        }

    @cached_property
    def plan(self) -> DriverPlan:
        return plan_driver(self._jail, self._driver, self._jail.resolve(_SHARED))

    @property
    def packages(self) -> tuple[str, ...]:
        """The driver's own, each with its version."""
        names = [self._driver.unpack or "", *(name.partition("/")[0] for name in self._driver.install)]
        return tuple(f"{name} {self.plan.version}" for name in names if name)

    def same_driver_as(self, other: "Bench") -> bool:
        return (self.side.driver, self.plan.resolved.key, self.plan.package, self.env) == (
            (other.side.driver, other.plan.resolved.key, other.plan.package, other.env)
        )

    @cached_property
    def _job(self) -> Job:
        provided = provide(self._jail, self.plan, self._log, "shrink")
        # Hundreds of modules are tried, and none is wanted again.
        env = {**BASE_ENV, **VULKAN_ENV, **provided.env, **self.env, "MESA_SHADER_CACHE_DIR": "/tmp/shaders"}
        return Job(
            root=provided.root, argv=(), env=env, mounts=(*provided.mounts, *vulkan_mounts(self._jail, provided.root))
        )

    @cached_property
    def plain(self) -> Replayer:
        return self._stack.enter_context(replayer(self._jail, self._job))

    @cached_property
    def checked(self) -> Replayer:
        cache, job = self._jail.cache, self._job
        make_folder(folder := self._stack.enter_context(cache.scratch()) / "instrumented")
        ground = Ground(selection=Selection(), cache=cache, owner="shrink", instrumented=lambda: folder)
        setup, layer = setup_on(ground, IN_THE_SHADER), layer_mount(self._today, CHECKER, self._log)
        # Compiling an instrumented module would take most of a step's time, and its speed does not matter.
        env = {**job.env, **layers_env([CHECKER]), **setup.env, "GALLIVM_PERF": "nopt"}
        job = replace(job, env=env, mounts=(*job.mounts, *setup.mounts, layer))
        return self._stack.enter_context(replayer(self._jail, job, checked=True))
