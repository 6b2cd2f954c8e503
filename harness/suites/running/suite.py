"""Runs one suite, on any number of drivers at once. What it gives is not yet judged against a baseline."""

import copy
import functools
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import structs

from harness.engines.protocol import Mount
from harness.guest.protocol.checks import LINES
from harness.guest.protocol.wire import Refusal
from harness.jail.drivers import Driver
from harness.recipe.schema import Suite
from harness.store.meters import LoadMeter
from harness.store.records import DriverRecord, Pace, SuiteRecord
from harness.store.tracer import installed_so_far
from harness.suites.baselines.read import Baseline
from harness.suites.checks.profiles.builtin import DEFAULT
from harness.suites.judging.judge import Judge
from harness.suites.judging.source_files import Sources
from harness.suites.lines import label
from harness.suites.pictures.judge import PictureJudge
from harness.suites.runners import vulkan_tools
from harness.suites.runners.table import RUNNERS
from harness.suites.running.attempts import Attempted, SuiteAttempts
from harness.suites.running.environment import SuiteEnvironment, runnable
from harness.suites.running.execute import Executor
from harness.suites.running.tree import SuiteTree


class SuiteRun(NamedTuple):
    suite: SuiteRecord
    driver: DriverRecord | None
    attempted: Attempted


def executor_for(
    environment: SuiteEnvironment, suite: Suite, driver: Driver | None, tree: SuiteTree, scratch: Path, *mounts: Mount
) -> Executor:
    session, job = environment.session, environment.job(suite, driver, tree.fresh())
    if program := RUNNERS[suite.runner].program:
        mounts += program.case_mounts(suite, session.port, session.manifest, scratch / "cases")
        mounts += vulkan_tools.vulkan_mounts(session.jail, job.root)
    job = structs.replace(job, mounts=(*job.mounts, *mounts))
    return Executor(session, runnable(suite), job, tree, scratch, label(suite.name, driver.name if driver else None))


def judge_for(environment: SuiteEnvironment, suite: Suite, driver: Driver | None, sources: Sources) -> Judge:
    return Judge(
        selection=environment.session.selection,
        suite=suite,
        driver=environment.record(driver) if driver else None,
        checks=environment.checks(suite, driver),
        sources=sources,
        validate=environment.validates(suite),
    )


class SuiteRunner:
    """`stack` owns what the suite's drivers share."""

    def __init__(self, environment: SuiteEnvironment, suite: Suite, stack: ExitStack) -> None:
        self._environment, self._suite = environment, suite
        self._first = SuiteTree(environment, suite, stack)
        self._idle = [self._first]
        self.longest: dict[str, float] = {}  # by the label of a run: the seconds of its longest process

    def set_up(self) -> None:
        """Run the suite's setup now, and not when the first driver needs it."""
        self._first.set_up()

    def run(self, driver: Driver | None, baseline: Baseline) -> SuiteRun:
        """The baseline says which tests are left out, and which get another try."""
        try:
            tree = self._idle.pop()
        except IndexError:
            tree = self._first.another()
        try:
            return self._run(tree, driver, baseline)
        finally:
            self._idle.append(tree)

    def _run(self, tree: SuiteTree, driver: Driver | None, baseline: Baseline) -> SuiteRun:
        environment, suite = self._environment, self._suite
        session, identity = environment.session, environment.record(driver) if driver else None
        self._install(driver)
        name = driver.name if driver else None
        shader_cache = copy.copy(environment.shader_caches[name]) if name else None  # other suites use it meanwhile
        if shader_cache:
            shader_cache.state()
        started, installed = time.monotonic(), installed_so_far()
        validate, checks = environment.validates(suite), environment.checks(suite, driver)
        attempted, error = Attempted({}, ()), None
        with session.jail.cache.scratch() as scratch, LoadMeter() as meter:
            try:
                executor = executor_for(environment, suite, driver, tree, scratch)
                judge = judge_for(environment, suite, driver, environment.sources)
                pictures = PictureJudge(session, suite, name, scratch, executor.rerun)
                attempts = functools.partial(
                    SuiteAttempts, session, suite, judge=judge, pictures=pictures, baseline=baseline
                )
                if repeat := session.selection.repeat:
                    from harness.suites.running.repeats import SuiteRepeats

                    attempted = SuiteRepeats(session, repeat, executor, baseline, attempts).run()
                else:
                    attempted = attempts(executor).run()
                self.longest[label(suite.name, name)] = round(executor.longest, 3)
            except Refusal as failure:
                error = str(failure).strip()
        device = session.selection.device
        record = SuiteRecord(
            name=suite.name,
            runner=suite.runner,
            driver=name,
            proof=_proof(suite),
            seconds=round(max(0.0, time.monotonic() - started - (installed_so_far() - installed)), 3),
            error=error,
            not_validated=suite.no_validation if driver and not validate else None,
            checks=tuple(name for name in checks if name != LINES),
            checks_left_out=tuple(name for name in environment.checks(suite, None) if name not in checks),
            reach="device" if suite.vulkan == "device" else "queue" if suite.vulkan == "queue" else "shader",
            device_type=suite.device_type,
            display=suite.display,
            profile=(device.name if device else DEFAULT) if "limits" in checks else None,
            pace=Pace(jobs=session.jobs, load=meter.load, cache=shader_cache.state() if shader_cache else "warm"),
        )
        return SuiteRun(record, identity, attempted)

    def _install(self, driver: Driver | None) -> None:
        """Packages are installed, and Vulkan layers compiled, on first use. That time is not the suite's."""
        root = self._environment.job(self._suite, driver, None).root
        if RUNNERS[self._suite.runner].program:
            vulkan_tools.vulkan_mounts(self._environment.session.jail, root)


def _proof(suite: Suite) -> Literal["test", "process", "compile", "none"]:
    if not suite.needs_vulkan:
        return "none"
    return "compile" if RUNNERS[suite.runner].compiles else suite.proof
