"""The run record: what every report, diff and cache reads. Paths in it are relative to the run's folder.

Stored records must open in every later release, so a field is never removed or renamed, and a new one has a default.
"""

from typing import Literal

from msgspec import Struct

from harness.store.checkout_record import CheckoutRecord
from harness.store.measure_record import LineCoverage, ModuleCost, ShaderCoverage, Unmeasured
from harness.store.picture_record import Picture

RUN_FORMAT = 1
BAD_INPUT = "bad-input"  # the kind of a failure that is the fault of a file or flag that the user gave
BROKEN_RECIPE = "broken-recipe"  # that of a port which a night set aside, since its own files are wrong

Outcome = Literal["pass", "fail", "interrupted"]
# What makes a night red after its ports have passed: the comparison, the repository, or an end before those were done.
NightFault = Literal["regressed", "unpublished", "stopped"]
PortStatus = Literal["built", "cached", "failed", "skipped", "interrupted"]
PhaseStatus = Literal["succeeded", "failed", "cached", "skipped"]
# Whether all had to be compiled, a part, or nothing.
CacheState = Literal["cold", "mixed", "warm", "unknown"]
TestStatus = Literal[
    "Pass",
    "Skip",
    "Warn",
    "ExpectedFail",
    "Flake",
    "KnownFlake",
    "Fail",
    "Crash",
    "Timeout",
    "Missing",
    "UnexpectedImprovement",
    "NoDispatch",
]
GREEN_STATUSES: frozenset[TestStatus] = frozenset({"Pass", "Skip", "Warn", "ExpectedFail", "KnownFlake"})
FLAKY_STATUSES: frozenset[TestStatus] = frozenset({"Flake", "KnownFlake"})


def configured(name: str, configuration: str) -> str:
    """The name of a port, or of one of its files, in a configuration. The default one adds nothing."""
    return f"{name}@{configuration}" if configuration else name


class Record(Struct, frozen=True, kw_only=True):
    """A frozen value that is stored as JSON."""


class Pace(Record, frozen=True, kw_only=True):
    """What a time depends on besides the port."""

    jobs: int = 1
    load: float = 1.0  # the mean number of threads that shared a core of the machine
    cache: CacheState = "unknown"  # of compiled files for a phase, and of the driver's compiled shaders for a suite


class PhaseRecord(Record, frozen=True, kw_only=True):
    name: str
    status: PhaseStatus
    seconds: float = 0.0
    pace: Pace | None = None  # of one that changes the tree


class Finding(Record, frozen=True, kw_only=True):
    """A fault that a check saw. `file` and `line` are None where the module has no debug information."""

    check: str
    message: str
    file: str | None = None  # relative to the unpacked source, where it lies in it
    line: int | None = None
    variable: str | None = None
    shader: str | None = None  # the source of the module, which may include `file`
    function: str | None = None
    instruction: str | None = None
    excerpt: tuple[str, ...] = ()  # the source around `line`
    excerpt_start: int = 0  # the number of its first line
    excused_by: str | None = None  # a baseline's line

    @property
    def sentence(self) -> str:
        """All of it on one line."""
        within = self.instruction and self.function and f"{self.instruction} in {self.function}"
        place = (
            f"{self.file}:{self.line}" if self.file and self.line else ", ".join(filter(None, (self.shader, within)))
        )
        return " ".join(": ".join(filter(None, (self.check, place, self.message))).split())


class Unchecked(Record, frozen=True, kw_only=True):
    """A check that could not run on a module."""

    check: str
    module: str
    reason: str
    excused_by: str | None = None

    @property
    def sentence(self) -> str:
        return " ".join(f"{self.check}: {self.module or 'the test'} was not checked: {self.reason}".split())


class TestRecord(Record, frozen=True, kw_only=True, gc=False):
    """One test on one driver; suite, name and driver identify it."""

    __test__ = False

    suite: str
    name: str
    driver: str | None
    status: TestStatus
    seconds: float = 0.0
    dispatches: int | None = 0  # None where the proof is per process
    draws: int | None = 0  # the same for draws,
    traces: int | None = 0  # and for ray traces
    message: str = ""  # why it failed or was skipped
    device: str | None = None
    shaders: tuple[str, ...] = ()  # the shader sources that it ran, in any stage
    artifacts: tuple[str, ...] = ()  # what its failed tries saved
    tries: tuple[TestStatus, ...] = ()  # what each try gave, before any baseline; empty where `status` says it all
    excused_by: str | None = None  # the baseline's line that allows this result, as in baselines/all-fails.txt:3
    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    pictures: tuple[Picture, ...] = ()
    backtrace: str = ""  # of a crash or a hang
    last_shaders: tuple[str, ...] = ()  # of the last work that it submitted before a crash or a hang

    @property
    def green(self) -> bool:
        return self.status in GREEN_STATUSES

    @property
    def own_message(self) -> str:
        """The message without the lines that state its findings and unchecked entries."""
        stated = {each.sentence for each in self.findings} | {each.sentence for each in self.unchecked}
        return "\n".join(line for line in self.message.split("\n") if line not in stated)

    @property
    def passed(self) -> bool:
        """Whether it shows that the code can work. A flake does, if one of its tries passed."""
        statuses = self.tries if self.status in FLAKY_STATUSES else (self.status,)
        return "Pass" in statuses or "Warn" in statuses

    @property
    def ran(self) -> bool:
        return any(status not in ("Skip", "Missing") for status in self.tries or (self.status,))


class SuiteRecord(Record, frozen=True, kw_only=True):
    """One suite on one driver."""

    name: str
    runner: str
    driver: str | None
    proof: Literal["test", "process", "compile", "none"] = "none"
    seconds: float = 0.0
    skipped: str | None = None  # the recipe's reason for leaving the driver out
    error: str | None = None  # why the suite as a whole failed
    from_run: str | None = None  # set where the results were reused
    not_validated: str | None = None  # the recipe's reason for turning the validation layer off
    listing: str = ""  # the hash of the names from which its tests were chosen; all shards must have the same
    listed: tuple[str, ...] = ()  # those names, in a shard alone, so that a difference can be spelled out
    cpu_only: bool = False  # all of its tests are meant to stay on the CPU
    checks: tuple[str, ...] = ()  # those that were on
    checks_left_out: tuple[str, ...] = ()  # those that are on by default, but need a software driver
    profile: str | None = None  # the device that its programs saw
    reach: Literal["shader", "queue", "device"] = "shader"  # what its proof asked each test to reach
    device_type: str | None = None  # what its programs were told, where that is not the truth
    display: str | None = None
    pace: Pace | None = None
    redundant: int = 0  # the tests that did not run since the port's list leaves them to --full
    unaffected: int = 0  # the tests that --affected left out
    affected_since: str | None = None  # the full run that --affected went by,
    changed: tuple[str, ...] = ()  # and the files that have changed since
    all_because: str | None = None  # or why it could leave nothing out


class DriverRecord(Record, frozen=True, kw_only=True):
    name: str
    device: str = ""
    version: str = ""
    api_version: str = ""
    subgroup_size: int = 0
    features: tuple[str, ...] = ()


class Module(Record, frozen=True, kw_only=True):
    """A valid SPIR-V module. Its file is `<name>.spv` in the folder of modules."""

    name: str  # "conv.fp16s": the source's stem, then the variant if there is one
    source: str  # relative to the unpacked source
    variant: str
    sha256: str
    size: int
    capabilities: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()


class Exclusion(Record, frozen=True, kw_only=True):
    source: str
    variant: str
    reason: str


class Manifest(Record, frozen=True, kw_only=True):
    """`manifest.json` in the folder of modules."""

    format: int = 1
    modules: tuple[Module, ...] = ()
    excluded: tuple[Exclusion, ...] = ()


class SpirvRecord(Record, frozen=True, kw_only=True):
    modules: int = 0
    manifest: str | None = None


class PackageRecord(Record, frozen=True, kw_only=True):
    path: str
    sha256: str
    payload: str = ""  # the hash of the files alone, without provenance
    files: tuple[str, ...] = ()  # relative to the prefix
    sbom: str | None = None
    wheel: str | None = None  # under `uses: python`, beside the .deb
    libraries: tuple[str, ...] = ()  # the packages and ports that provide the libraries which its files need
    control: str = ""  # its stanza in an apt index


class DebianPackage(Record, frozen=True, kw_only=True):
    name: str
    version: str
    architecture: str = ""
    sha256: str = ""
    size: int = 0
    path: str = ""  # below the archive's top, as in pool/main/c/cmake/...; never an address


class Failure(Record, frozen=True, kw_only=True):
    phase: str
    message: str
    hint: str | None = None
    kind: str | None = None  # a cause kind of `harness explain`
    line: int | None = None  # in the port's log
    lines: tuple[str, ...] = ()  # the deciding lines
    host_fault: bool = False  # the host's fault, so no regression
    patches: tuple[str, ...] = ()  # those that did not apply


class BaselineEdit(Record, frozen=True, kw_only=True):
    """What `--update-baseline` does to one file."""

    file: str  # its name in baselines/
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    golden: str | None = None  # of a golden image: the picture in the run's folder that it becomes; "" if it is removed


class PortRecord(Record, frozen=True, kw_only=True):
    origin: str
    version: str
    status: PortStatus
    reason: str
    log: str
    package: PackageRecord | None = None
    spirv: SpirvRecord = SpirvRecord()
    phases: tuple[PhaseRecord, ...] = ()
    tests: tuple[TestRecord, ...] = ()
    suites: tuple[SuiteRecord, ...] = ()
    drivers: tuple[DriverRecord, ...] = ()
    coverage: tuple[ShaderCoverage, ...] = ()
    failure: Failure | None = None
    from_run: str | None = None  # the run that made a cached build
    key: str = ""
    engine: str = ""  # the one that made the build
    options: dict[str, bool] = {}
    # What the keys were made of, readable: "patch patch-x" -> its hash, "package cmake" -> "3.31.6-2 <hash>".
    inputs: dict[str, str] = {}
    test_inputs: dict[str, str] = {}
    drift: tuple[str, ...] = ()  # how the resolved packages differ from the port's lock
    configuration: str = ""  # a base system and a flavor; empty for the default one
    baseline_edits: tuple[BaselineEdit, ...] = ()
    blocked_by: str | None = None  # the port whose failure kept it from being built
    stale_rules: tuple[str, ...] = ()  # shader rules that apply to no module
    lines: tuple[LineCoverage, ...] = ()
    costs: tuple[ModuleCost, ...] = ()
    unmeasured: tuple[Unmeasured, ...] = ()
    incremental: bool = False  # an earlier build's tree was brought up to date, so a clean build may give other bytes
    checkout: CheckoutRecord | None = None  # where the source is a git checkout
    maintainer: str = ""
    test_programs: tuple[str, ...] = ()  # the executable files of its tests/, since a zip file keeps no modes

    @property
    def name(self) -> str:
        """What tells it from the other ports of its run."""
        return configured(self.origin, self.configuration)

    def accepts(self, test: TestRecord) -> bool:
        """Whether the run took this result as green. Only an older harness stores a Flake with no failure."""
        return test.green or (test.status == "Flake" and self.failure is None)

    @property
    def unexpected(self) -> tuple[TestRecord, ...]:
        """The tests that make the port red. Whatever shows a stored run asks this, and not each test."""
        return tuple(test for test in self.tests if test.status not in GREEN_STATUSES and not self.accepts(test))

    @property
    def unaffected(self) -> int:
        """How many tests --affected left out. With any, the record cannot stand for the port's tests."""
        return sum(suite.unaffected for suite in self.suites)

    @property
    def was_set_aside(self) -> bool:
        """So the run holds none of its files."""
        return self.failure is not None and self.failure.kind == BROKEN_RECIPE

    @property
    def green(self) -> bool:
        return self.failure is None and self.status in ("built", "cached") and not self.unexpected


class Host(Record, frozen=True, kw_only=True):
    processor: str = ""
    cores: int = 0
    architecture: str = ""
    engine: str = ""
    guarantees_off: tuple[str, ...] = ()  # empty under an isolating engine


class RunRecord(Record, frozen=True, kw_only=True):
    format: int = RUN_FORMAT
    outcome: Outcome
    ports: tuple[PortRecord, ...] = ()
    id: str = ""  # the folder's name; ids sort by time
    command: str = "build"  # build, test, nightly, reproduce or merge
    started: str = ""  # ISO 8601, UTC
    seconds: float = 0.0
    harness: str = ""
    commit: str | None = None
    host: Host = Host()
    full: bool = False
    keywords: tuple[str, ...] = ()
    drivers: tuple[str, ...] = ()  # those chosen with --driver; empty for the recipes' own lists
    shard: tuple[int, int] | None = None
    validate: bool = False
    checks: tuple[str, ...] = ()  # those given with --check; each suite says which it ran under
    profile: str | None = None
    line_coverage: bool = False
    wanted: tuple[str, ...] = ()  # the ports that were asked for; the others were built to serve them
    until: str = "test"
    limits: dict[str, int | float] = {}  # those that flags such as --timeout set
    failure: Failure | None = None  # why the run could not start
    notes: tuple[str, ...] = ()  # what its reader must know, such as the changes that --changed-since left out
    night_fault: NightFault | None = None
    program: tuple[str, ...] = ()  # the command that `harness run` was given, without its secrets

    @property
    def partial(self) -> bool:
        """Whether --affected left tests out."""
        return any(port.unaffected for port in self.ports)

    @property
    def exit_code(self) -> int:
        if self.outcome == "interrupted":
            return 130
        failures = [failure for failure in (self.failure, *(port.failure for port in self.ports)) if failure]
        if any(failure.host_fault for failure in failures):
            return 3
        if any(failure.kind == BAD_INPUT for failure in failures):
            return 2
        return int(self.outcome == "fail" or self.failure is not None)
