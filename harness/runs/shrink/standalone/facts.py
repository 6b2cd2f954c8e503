"""What is known of a fault that has been cut down. `report/markdown/bug_report.py` words it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from harness.runs.shrink.standalone.fault import Fault
from harness.runs.shrink.standalone.privacy import shareable


@dataclass(frozen=True, kw_only=True)
class Side:
    driver: str  # the harness's name for it, as in "lavapipe"
    device: str = ""  # these three are those of its `DriverRecord`
    version: str = ""
    api_version: str = ""
    packages: tuple[str, ...] = ()  # the driver's, each as "name version"
    env: Mapping[str, str] = field(default_factory=dict)  # the variables for the driver with which the case ran
    build: str = ""  # the port's version, and what else tells two builds apart; the same where only drivers differ
    commit: str = ""  # of the port's source


@dataclass(frozen=True)
class Cut:
    """One measure of the case, before and after it was cut down."""

    what: str  # a plural, as in "dispatches", "workgroups", "bytes of buffers" or "instructions"
    before: int
    after: int


@dataclass(frozen=True, kw_only=True)
class Facts:
    fault: Fault  # the final one, with `Output.got` filled in
    port: str  # the origin
    test: str
    bad: Side
    good: Side | None = None  # None if nothing was found on which the case passes
    processor: str = ""
    source: str = ""  # the text of the shader from which the original module was compiled, if it is known
    cuts: tuple[Cut, ...] = ()
    # For each check that ran on the final case, what it found there, which it also found in the original.
    checks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    unchecked: Mapping[str, str] = field(default_factory=dict)  # for each check that could not run, why
    command: str = ""  # runs the case with the harness, from the output folder
    no_program: str = ""  # if there is no C program, why: the message of `CannotWrite`
    notes: tuple[str, ...] = ()  # whatever else a reader should know, each in a sentence

    @property
    def two_builds(self) -> bool:
        return self.good is not None and (self.good.build, self.good.commit) != (self.bad.build, self.bad.commit)

    @property
    def same_driver(self) -> bool:
        """Whether it is the builds that tell the sides apart."""
        return self.good is not None and replace(self.good, build=self.bad.build, commit=self.bad.commit) == self.bad


def _last_name(path: str) -> str:
    return shareable(path).rpartition("/")[2]


def title(facts: Facts, quote: Callable[[str], str] = str) -> str:
    """One line for the report and the program. It blames no side. `quote` gets each part that is a user's text."""
    sources, bad, good = facts.fault.dispatch.sources, facts.bad, facts.good
    shader = quote(_last_name(sources[0])) if sources else "A compute shader"
    subject = f"{shader} of {quote(_last_name(facts.port))}"
    if facts.fault.symptom != "differs":
        return f"{subject} {facts.fault.symptom} on {quote(bad.driver)}"
    if not good:
        return f"{subject} gives unexpected results on {quote(bad.driver)}"
    if facts.same_driver:
        return f"{subject} gives different results in two builds"
    if (bad.driver, bad.version) == (good.driver, good.version):
        return f"{subject} gives different results on two builds or settings of {quote(bad.driver)}"
    names = [side.driver if bad.driver != good.driver else f"{side.driver} {side.version}" for side in (bad, good)]
    return f"{subject} gives different results on {quote(names[0])} and {quote(names[1])}"
