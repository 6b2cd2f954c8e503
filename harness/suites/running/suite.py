"""Runs one suite, on one driver after another. What it gives is not yet judged against a baseline."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import structs

from harness.guest.runner.messages import SuiteError
from harness.jail.drivers import Driver
from harness.recipe.schema import Suite
from harness.store.records import DriverRecord, SuiteRecord
from harness.suites.baselines.read import Baseline
from harness.suites.judging.shader_names import ShaderNames
from harness.suites.lines import label
from harness.suites.runners import vulkan_tools
from harness.suites.runners.table import RUNNERS
from harness.suites.running.attempts import Attempted, SuiteAttempts
from harness.suites.running.environment import SuiteEnvironment, runnable
from harness.suites.running.execute import Executor, run_setup


class SuiteRun(NamedTuple):
    suite: SuiteRecord
    driver: DriverRecord | None
    attempted: Attempted


class SuiteRunner:
    """`stack` owns what the suite's drivers share."""

    def __init__(self, environment: SuiteEnvironment, suite: Suite, stack: ExitStack) -> None:
        self._environment, self._suite = environment, suite
        self._tree = _lazy_tree(environment, suite, stack)

    def run(self, driver: Driver | None, baseline: Baseline) -> SuiteRun:
        """The baseline says which tests are left out, and which get another try."""
        environment, suite = self._environment, self._suite
        session, started = environment.session, time.monotonic()
        identity = environment.record(driver) if driver else None
        name = driver.name if driver else None
        attempted, error = Attempted({}, ()), None
        with session.jail.cache.scratch() as scratch:
            try:
                job = environment.job(suite, driver, self._tree())
                if RUNNERS[suite.runner].own_program:
                    cases = vulkan_tools.case_mounts(suite, session.port, session.manifest, scratch / "cases")
                    job = structs.replace(
                        job, mounts=(*job.mounts, *cases, *vulkan_tools.vulkan_mounts(session.jail, job.root))
                    )
                executor = Executor(session, runnable(suite), job, scratch, label(suite.name, name))
                shaders = ShaderNames(session.manifest, session.modules)
                attempted = SuiteAttempts(session, suite, identity, executor, shaders, scratch, baseline).run()
            except SuiteError as failure:
                error = str(failure).strip()
        record = SuiteRecord(
            name=suite.name,
            runner=suite.runner,
            driver=name,
            proof=_proof(suite, attempted),
            seconds=round(time.monotonic() - started, 3),
            error=error,
        )
        return SuiteRun(record, identity, attempted)


def _lazy_tree(environment: SuiteEnvironment, suite: Suite, stack: ExitStack) -> Callable[[], Path | None]:
    """The suite's copy of the build tree, made and set up when the first driver needs it."""
    session = environment.session
    made: list[Path | SuiteError] = []

    def tree() -> Path | None:
        if not (RUNNERS[suite.runner].build_tree or suite.setup or suite.workdir):
            return None
        if not made:
            folder = stack.enter_context(session.jail.cache.scratch()) / "tree"
            session.copy_tree(folder)
            made.append(folder)
            try:
                if suite.setup:
                    session.progress(f"{suite.name}: setup")
                    run_setup(session, suite, environment.setup_job(suite, folder))
            except SuiteError as error:
                made[0] = error
        if isinstance(made[0], SuiteError):
            raise made[0]
        return made[0]

    return tree


def _proof(suite: Suite, attempted: Attempted) -> Literal["test", "process", "compile", "none"]:
    if not suite.needs_vulkan:
        return "none"
    if RUNNERS[suite.runner].compiles:
        return "compile"
    return "process" if any(tries and tries[0].dispatches is None for tries in attempted.tries.values()) else "test"
