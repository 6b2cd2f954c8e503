"""What the test phase hands to the suites, and what it gets back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from msgspec.structs import replace

from harness.engines.protocol import Limits
from harness.jail.jail import Jail
from harness.recipe.port import Port
from harness.store.inputs import Input
from harness.store.measure_record import LineCoverage, ModuleCost, ShaderCoverage, Unmeasured
from harness.store.records import BaselineEdit, DriverRecord, Manifest, Record, SuiteRecord, TestRecord
from harness.suites.affected.guide import Guides
from harness.suites.checks.profiles.model import Profile
from harness.suites.verdict.foresight import Foresight

# What one test gave each time that it ran, before any baseline is applied.
Tries = tuple[TestRecord, ...]


class Capturing(Record, frozen=True, kw_only=True):
    """Asks for a capture of the one test that the keywords name, on one driver. It then runs once, with no baseline."""

    folder: str
    most_bytes: int
    most_dispatches: int


class Repeat(Record, frozen=True, kw_only=True):
    """When `flakes` stops, for each suite on each driver."""

    within: float = 5.0  # percentage points to either side
    runs: int = 1000
    seconds: float = 600.0


class Mutating(Record, frozen=True, kw_only=True):
    """What `mutate` and `trim` ask for, in place of a verdict."""

    faults: int = 200
    seconds: float = 600.0
    seed: int = 0
    shaders: tuple[str, ...] = ()  # globs; empty for all
    afresh: bool = False  # what earlier runs found is not used
    trim: bool = False
    share: float | None = None  # in percent; by default that of the last trim


class Selection(Record, frozen=True, kw_only=True):
    """Which tests run, and how: the test flags of the command line."""

    drivers: tuple[str, ...] = ()  # empty: the recipe's own list
    driver_files: tuple[str, ...] = ()  # manifests on the host
    keywords: tuple[str, ...] = ()  # -k
    full: bool = False
    affected: bool = False
    shard: tuple[int, int] | None = None  # I of N, counted from 1
    validate: bool = False
    update_baseline: bool = False
    checks: tuple[str, ...] = ()
    profile: str | None = None  # as it was given
    device: Profile | None = None  # and as it was read
    line_coverage: bool = False
    costs: bool = False
    capture: Capturing | None = None
    repeat: Repeat | None = None
    mutate: Mutating | None = None

    @property
    def wants_debug_info(self) -> bool:
        """Whether a recipe's `debug_option` is on."""
        return bool(self.checks or self.mutate) or self.line_coverage

    @property
    def as_for_results(self) -> Self:
        """Without the flags that cannot change what a suite gives on a driver, if it runs."""
        return replace(self, drivers=(), driver_files=(), update_baseline=False, costs=False, affected=False)


class Making(NamedTuple):
    """How the build came about, from which a later run tells what has changed."""

    inputs: tuple[Input, ...]
    source_key: str  # of the patched source
    payloads: Mapping[str, str]  # by origin: the hash of the installed files of the port, and of those it needs
    forced: bool = False
    remembered: bool = True  # whether later runs go by this one


@dataclass(frozen=True, kw_only=True)
class Session:
    """A built port, ready to be tested."""

    port: Port  # in the run's snapshot, so its files cannot change
    jail: Jail
    selection: Selection
    build_id: str  # of the one build whose tree and files are tested
    packages: tuple[str, ...]  # the Debian packages that the port needs to run, and its test dependencies
    build_packages: tuple[str, ...]  # those it was built with, for suites that run from the build tree
    prefix: Callable[[], Path]  # the installed files of the port and of the ports it needs; mount it read-only
    prefix_key: str  # the hash of those files
    copy_tree: Callable[[Path], None]  # fills a new folder with a disposable copy of the build tree
    tree: Callable[[], Path]  # the build tree itself, to be read only
    debug_modules: Callable[[], Path | None]  # the recipe's modules with debug information, if it compiles any
    modules: Callable[[], Path]  # the SPIR-V modules, with manifest.json
    manifest: Manifest
    making: Making
    scratch: Path  # it lasts until the port is done
    run_folder: Path
    run_id: str
    jobs: int
    limits: Limits  # of memory and processes
    ccache: bool  # whether a suite's setup may use it
    reuse: bool  # whether green results of an earlier run may stand
    store: bool  # whether results may be kept for later runs
    log: Callable[[str], None]  # writes a line to the port's log
    progress: Callable[[str], None]  # sets the live display's text
    foreign: tuple[str, ...] = ()  # what it needs of PyPI and conda-forge to run, and to be tested
    ended: Callable[[str, str, str], None] = lambda suite, name, status: None  # a test has ended, and is not judged yet
    foresight: Foresight = field(default_factory=Foresight)  # what `ended` passes through
    guides: Guides = field(default_factory=Guides)


class Results(Record, frozen=True, kw_only=True):
    tests: tuple[TestRecord, ...] = ()
    suites: tuple[SuiteRecord, ...] = ()
    drivers: tuple[DriverRecord, ...] = ()
    coverage: tuple[ShaderCoverage, ...] = ()
    lines: tuple[LineCoverage, ...] = ()
    costs: tuple[ModuleCost, ...] = ()
    unmeasured: tuple[Unmeasured, ...] = ()
    inputs: tuple[Input, ...] = ()
    baseline_edits: tuple[BaselineEdit, ...] = ()
    errors: tuple[str, ...] = ()  # what fails the phase besides tests: a broken suite, coverage under the floor

    @property
    def faults(self) -> tuple[str, ...]:
        """Why the port is red, a line for each reason. Empty if it is green."""
        red = sum(not test.green for test in self.tests)
        return (*([f"{red} of {len(self.tests)} tests had an unexpected result"] if red else []), *self.errors)
