"""The roots, mounts and variables that a port's suites run with."""

import functools
import os
import posixpath
import shlex
import string
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from harness.engines.protocol import Job, Mount
from harness.guest.protocol.install import INSTALLED_FIRST
from harness.guest.protocol.witness import DEVICE_TYPE
from harness.jail.ccache import with_ccache
from harness.jail.configuration import Configuration
from harness.jail.drivers import SOFTWARE, Driver
from harness.jail.flavors import with_flavor
from harness.jail.foreign.install import with_foreign
from harness.recipe import places
from harness.recipe.port import PREFIX
from harness.recipe.schema import Suite
from harness.store.files import inside
from harness.store.records import DriverRecord
from harness.suites.checks.setup import setup_for
from harness.suites.checks.table import asked_of, checks_of, is_software
from harness.suites.judging.source_files import SourceFiles
from harness.suites.pictures.asked import picture_layers, picture_variables
from harness.suites.roots import runnable as runnable
from harness.suites.runners import vulkan_tools
from harness.suites.runners.table import RUNNERS
from harness.suites.running.layers import (
    RECORDER,
    VALIDATION,
    WITNESS,
    keeping_layers,
    layer_mount,
    layers_env,
)
from harness.suites.running.provisions import Piece, Provisions
from harness.suites.running.sanitizers import with_sanitizers
from harness.suites.running.tripwire import NO_DRIVER
from harness.suites.session import Session


class SuiteEnvironment(Provisions):
    """The provisions, with the built port among them."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session

    @property
    def sources(self) -> SourceFiles:
        return self._once("sources", lambda: SourceFiles(self.session))

    @functools.cached_property
    def has_libraries(self) -> bool:
        """Whether the installed ports have any that a driver could load in place of the system's."""
        folder = self._prefix.source / "lib"
        names = os.listdir(folder) if folder.is_dir() else ()
        return folder.is_symlink() or any(".so" in name or name == "glibc-hwcaps" for name in names)

    def checks(self, suite: Suite, driver: Driver | None) -> tuple[str, ...]:
        """With "lines". One that nobody asked for is left out where it cannot work."""
        selection = self.session.selection
        names, asked = checks_of(self.session.port.recipe, suite, selection), asked_of(suite, selection)
        if selection.capture:  # the others would change the modules, or run the test again
            return tuple(name for name in names if name == "limits")
        return names if names == asked or not driver or is_software(self.record(driver)) else asked

    def record(self, driver: Driver) -> DriverRecord:
        from harness.suites.running.identity import identify

        def make() -> DriverRecord:
            provided = self._provide(driver)
            with_prefix = structs.replace(provided, mounts=(*provided.mounts, self._prefix))
            return identify(self.session.jail, driver, with_prefix)

        alone = driver.name in SOFTWARE and not self.has_libraries
        return super().record(driver) if alone else self._once(("record", driver.name), make)

    def _pieces(self, suite: Suite, driver: Driver | None, identified: bool) -> Iterator[Piece]:
        yield from super()._pieces(suite, driver, identified)
        if driver and self.checks(suite, None):
            yield Piece("the modules with debug information", self._debug_modules)

    def _debug_modules(self) -> None:
        self._once("debug modules", self.session.debug_modules)

    def job(self, suite: Suite, driver: Driver | None, tree: Path | None, *, building: bool = False) -> Job:
        """The place where the suite's scripts run; the caller gives it a command. `tree` is the suite's build tree."""
        session = self.session
        env = places.environment(session.port, session.jobs) | {
            "TESTSDIR": places.TESTS,
            "HARNESS_DRIVER": "",
            "HARNESS_FULL": str(int(session.selection.full)),
            "HARNESS_ARTIFACTS": "/tmp",
            "HARNESS_RERUN": self._rerun(driver),
        }
        mounts = [*self._port_mounts, *([Mount(tree, places.work_dir(session.port), writable=True)] if tree else [])]
        if driver:
            provided = self._provide(driver)
            root = provided.root
            if checks := self.checks(suite, driver):
                self._debug_modules()
            setup = setup_for(session, checks)
            layers = {WITNESS, *setup.layers, *picture_layers(suite), *([VALIDATION] if self.validates(suite) else [])}
            layers |= {RECORDER} if session.selection.capture else set()
            own = [layer_mount(session.jail, layer, session.log) for layer in sorted(layers - {VALIDATION})]
            mounts += [*provided.mounts, *setup.mounts, *own]
            env |= vulkan_tools.VULKAN_ENV | provided.env | layers_env(layers) | setup.env
            env |= {DEVICE_TYPE: suite.device_type} if suite.device_type else {}
        else:
            root = self._shared_root()
            env["VK_DRIVER_FILES"] = NO_DRIVER  # a test dependency may have brought drivers along
        env |= picture_variables(suite)
        env |= {INSTALLED_FIRST: env.get(INSTALLED_FIRST, "1")} if session.port.recipe.uses == "python" else {}
        job = Job(root=root, argv=(), env=env, mounts=tuple(mounts), own_sockets=bool(suite.display))
        job = with_foreign(job, session.jail, self.foreign, session.log)
        env = job.env | {name: expand(value, job.env) for name, value in suite.env.items()}
        if driver:
            env = keeping_layers(env, layers)
        workdir = expand(suite.workdir or RUNNERS[suite.runner].workdir, env)
        job = structs.replace(job, cwd=posixpath.join(env["WRKSRC"], workdir), env=env)
        job = job if building else with_sanitizers(job, session)
        return with_flavor(job, session.jail.cache, session.port.configuration)

    def setup_job(self, suite: Suite, tree: Path) -> Job:
        """Its ccache is not the build's, so that nothing of a test can reach a package."""
        session, job = self.session, self.job(suite, None, tree, building=True)
        if not session.ccache:
            return job
        sources = [mount.source for mount in self._port_mounts if mount.target in (places.TESTS, places.FILES)]
        root = [job.root.key, session.prefix_key]
        return with_ccache(job, session.jail.cache, f"{session.port.slug}@tests", root, tree, *sources)

    def _rerun(self, driver: Driver | None) -> str:
        selection = self.session.selection
        words = ["harness", "test", self.session.port.origin]
        words += Configuration.named(self.session.port.configuration).flags
        if driver:
            words += ["--driver-file", driver.file] if driver.file else ["--driver", driver.name]
        recipe = self.session.port.recipe
        debugging = recipe.spirv.debug_option if recipe.spirv and selection.wants_debug_info else None
        for name, value in self.session.port.options.items():
            if value != (name == debugging or recipe.options[name].default):
                words += ["--option", f"{name}={'ON' if value else 'OFF'}"]
        flags = {"--full": selection.full, "--validate": selection.validate, "--line-coverage": selection.line_coverage}
        words += [flag for flag, given in flags.items() if given]
        words += [word for name in selection.checks for word in ("--check", name)]
        words += ["--profile", selection.profile] if selection.profile else []
        return shlex.join([*words, "-k"])

    @functools.cached_property
    def _prefix(self) -> Mount:
        return Mount(self.session.prefix(), PREFIX)

    @functools.cached_property
    def _port_mounts(self) -> tuple[Mount, ...]:
        mounts = [self._prefix]
        for name, target in (("tests", places.TESTS), ("files", places.FILES)):
            if (folder := inside(self.session.port.folder, name)) and folder.is_dir():
                mounts.append(Mount(folder, target))
        if self.session.manifest.modules:
            mounts.append(Mount(self.session.modules(), places.MODULES))
        return tuple(mounts)


def expand(text: str, env: dict[str, str]) -> str:
    """Replace the variables that exist. No shell is involved."""
    return string.Template(text).safe_substitute(env)
