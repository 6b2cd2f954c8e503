"""One suite on one driver, set up to run chosen tests with marks in their shaders, or with a fault."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.engines.protocol import Mount
from harness.errors import PortError
from harness.guest.protocol.tests import Batch, Listed, Result
from harness.guest.protocol.wire import Refusal
from harness.inputs.build import package_inputs
from harness.jail.drivers import DRIVERS, Driver
from harness.recipe.schema import Suite
from harness.store.files import digest
from harness.store.records import Finding, TestRecord
from harness.suites.baselines.files import read_files
from harness.suites.baselines.read import load_baseline
from harness.suites.checks.table import ON_SOFTWARE_ONLY, can_be_checked, is_software
from harness.suites.lines import label
from harness.suites.pictures.asked import batched
from harness.suites.pictures.judge import PictureJudge
from harness.suites.reuse.keys import port_inputs, suite_key
from harness.suites.runners.table import is_listed
from harness.suites.running.batches import in_batches
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.running.execute import Executor
from harness.suites.running.suite import executor_for, judge_for
from harness.suites.running.tree import SuiteTree
from harness.suites.session import Mutating, Session

PLANTED_FOLDER = "/mnt/planted"


class Ran(NamedTuple):
    test: TestRecord
    result: Result


class Bench:
    """`marking` and `planting` are the same port's, with line coverage and without."""

    def __init__(
        self, marking: SuiteEnvironment, planting: SuiteEnvironment, suite: Suite, driver: Driver, tree: SuiteTree
    ) -> None:
        self.suite, self.driver, self.label = suite, driver, label(suite.name, driver.name)
        self._marking, self._planting, self._tree = marking, planting, tree
        self.unfit: set[str] = set()  # the tests that say nothing of a fault: not chosen, or no pass without one
        port = marking.session.port
        self.baseline = load_baseline(port.folder, driver.name, port.configuration)

    @functools.cached_property
    def key(self) -> str:
        """Of all that can change a test's result. The list of redundant tests cannot."""
        environment, port = self._marking, self._marking.session.port
        inputs = [each for each in port_inputs(environment) if (each.kind, each.name) != ("tests", "baselines")]
        inputs += package_inputs("package", environment.foreign.packages if environment.foreign else ())
        baselines = sorted(read_files(port.folder, self.driver.name, port.configuration).items())
        goldens = port_inputs(environment) if self.suite.pictures else ()
        own = suite_key(environment, tuple(inputs), self.suite, self.driver)
        return f"{own}-{digest([baselines, goldens])[:16]}"

    @functools.cached_property
    def expected_to_fail(self) -> set[str]:
        """On any driver."""
        port = self._marking.session.port
        return {name for driver in DRIVERS for name in load_baseline(port.folder, driver, port.configuration).fails}

    @functools.cached_property
    def listed(self) -> Listed | None:
        """None if the suite cannot list its tests."""
        if not is_software(record := self._marking.record(self.driver)):
            raise PortError(f'faults cannot be planted on "{record.device}": {ON_SOFTWARE_ONLY}', "choose one of those")
        if not is_listed(self.suite):
            return None
        with self._executor(self._marking, self.suite, ()) as executor:
            return executor.cases()

    def batches(self, names: Sequence[str]) -> list[Batch]:
        """With any tests that cannot be parted from these."""
        if self.listed is None:
            return [Batch()]
        linked = self.listed.linked
        whole = [*(name for name in names if name not in linked), *(linked if {*names} & {*linked} else ())]
        return in_batches(batched(self.suite), whole, linked)

    def with_marks(self, batches: Sequence[Batch]) -> list[Ran]:
        return self._run(self._marking, self.suite, batches, ())

    def as_usual(self, batches: Sequence[Batch]) -> list[Ran]:
        return self._run(self._planting, self.suite, batches, ())

    def with_faults(self, batches: Sequence[Batch], folder: Path, timeout: float) -> list[Ran]:
        """The validation layer stands above the one that plants, and so could see no fault."""
        suite = replace(self.suite, timeout=timeout, no_validation="faults are being planted")
        return self._run(self._planting, suite, batches, (Mount(folder, PLANTED_FOLDER, writable=True),))

    def is_red(self, test: TestRecord) -> bool:
        """That a check could not follow a faulty module is no sign of the fault."""
        found = any(isinstance(each, Finding) for each in self.baseline.unexcused((test,)))
        return found or not self.baseline.judge((test,)).green

    def _run(
        self, environment: SuiteEnvironment, suite: Suite, batches: Sequence[Batch], mounts: tuple[Mount, ...]
    ) -> list[Ran]:
        session, judge = environment.session, judge_for(environment, suite, self.driver, self._marking.sources)
        with self._executor(environment, suite, mounts) as executor:
            # The pictures of a fault that was planted are of no use to anyone.
            quiet = dataclasses.replace(session, run_folder=executor.scratch)
            pictures = PictureJudge(quiet, suite, self.driver.name, executor.scratch, executor.rerun)
            results = judge.interpret(executor.run(batches))
            return [
                Ran(judge.add_outside(pictures.judged(judge.record(each), each), each.seen_outside), each)
                for each in results
            ]

    @contextmanager
    def _executor(self, environment: SuiteEnvironment, suite: Suite, mounts: tuple[Mount, ...]) -> Iterator[Executor]:
        try:
            with environment.session.jail.cache.scratch() as scratch:
                yield executor_for(environment, suite, self.driver, self._tree, scratch, *mounts)
        except Refusal as failure:
            raise PortError(f"suite {self.label}: {str(failure).strip()}") from None


def environments(session: Session) -> tuple[SuiteEnvironment, SuiteEnvironment]:
    """What chooses among tests and faults is taken out, so that it is in no key."""

    def environment(*, marking: bool) -> SuiteEnvironment:
        selection = replace(session.selection, line_coverage=marking, keywords=(), mutate=Mutating())
        own = dataclasses.replace(session, selection=selection, ended=lambda *_: None, progress=lambda _: None)
        return SuiteEnvironment(own)

    return environment(marking=True), environment(marking=False)


def benches_of(marking: SuiteEnvironment, planting: SuiteEnvironment, stack: ExitStack) -> Iterator[Bench]:
    for suite in filter(can_be_checked, marking.session.port.recipe.tests):
        tree = SuiteTree(marking, suite, stack)
        drivers = [driver for driver in marking.drivers if driver.name not in suite.drivers]
        yield from (Bench(marking, planting, suite, driver, tree) for driver in drivers)
