"""An entry of a recipe's `tests`."""

from typing import Annotated, Literal

from msgspec import Meta, field

from harness.recipe.foreign import check_foreign
from harness.recipe.schema.pictures import Pictures
from harness.recipe.schema.values import (
    CheckName,
    Dependency,
    ExitStatus,
    Name,
    Relative,
    Seconds,
    Section,
    Variable,
)

RunnerName = Literal["command", "ctest", "meson", "gtest", "catch2", "doctest", "pytest", "shaders", "kernels"]


class Parse(Section, frozen=True, kw_only=True):
    """How to read cases from a program's output, as regular expressions with named groups."""

    result: str  # groups: name (unless `start` gave it), status, and optionally message
    start: str | None = None  # group: name
    statuses: dict[str, Literal["Pass", "Fail", "Skip", "Warn"]] = field(default_factory=dict)


class Suite(Section, frozen=True, kw_only=True):
    name: Name
    runner: RunnerName = "command"
    # What each test must reach: a shader, a queue or a device. Left out: a shader under shaders and kernels.
    vulkan: Literal["none", "required", "queue", "device"] | None = None
    device_type: Literal["discrete", "integrated"] | None = None  # what programs are told; left out: the truth
    display: Literal["x11", "wayland"] | None = None
    pictures: Pictures | None = None
    proof: Literal["test", "process"] = "test"  # process: one dispatch is proof for all cases of its process
    no_validation: str | None = None  # the reason for running without the validation layer
    setup: str | None = None  # runs once, before the cases, for all drivers
    script: str | None = None
    list: str | None = None  # a script that prints a case name a line
    batch: Annotated[int, Meta(ge=1)] | None = None
    parse: Parse | None = None
    junit: str | None = None
    failure_codes: tuple[ExitStatus, ...] = (1,)  # the exit statuses by which a script says only that a case failed
    args: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()  # pytest: modules that must come from the installed package
    cases: tuple[Relative, ...] = ()  # kernels: files of cases, below the recipe's tests/
    depends: tuple[Dependency, ...] = ()
    env: dict[Variable, str] = field(default_factory=dict)
    workdir: str | None = None
    timeout: Seconds | None = None  # for each test
    drivers: dict[Name, str] = field(default_factory=dict)  # drivers left out, each with its reason
    cpu: tuple[str, ...] = ()  # patterns of tests that are meant to stay on the CPU
    helpers: dict[str, tuple[str, ...]] = field(default_factory=dict)  # shader glob -> the tests it is proof for
    full: tuple[str, ...] = ()  # patterns of tests that run only under --full
    checks: tuple[CheckName, ...] | None = None  # left out: those that need no second run under kernels, else none

    def __post_init__(self) -> None:
        check_foreign(self.depends)

    @property
    def needs_vulkan(self) -> bool:
        return self.vulkan != "none" if self.vulkan else self.runner in ("shaders", "kernels")
