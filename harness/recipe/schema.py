"""A recipe as written. These types are the format: the loader, the error hints and the JSON Schema all read them.

A `tuple[X, ...]` field also takes a single X. Text keeps its spelling, but for `${name}` and `${version}`.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9+._-]*$", description="letters, digits and + . _ -")]
PortName = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9+.-]*$", description="lower-case letters, digits and + . -")]
VERSION = r"[0-9][A-Za-z0-9+.~-]*"
Version = Annotated[str, Meta(pattern=f"^{VERSION}$", description="a digit, then letters, digits and + . ~ -")]
Variable = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", description="letters, digits and _")]
Dependency = Annotated[
    str,
    Meta(
        pattern=r"^([a-z0-9][a-z0-9+.-]+|[A-Za-z0-9][A-Za-z0-9+._-]*/[A-Za-z0-9][A-Za-z0-9+._-]*)$",
        description="a Debian package, or a port as category/name",
    ),
]
Relative = Annotated[
    str, Meta(pattern=r"^(?!/)(?!(.*/)?\.\.(/|$))[^\x00\n]+$", description="a relative path with no .. in it")
]
FileName = Annotated[str, Meta(pattern=r"^(?!\.\.?$)[^/\x00\n]+$", description="a file name with no / in it")]
Commit = Annotated[str, Meta(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$", description="a whole commit hash")]
Repository = Annotated[str, Meta(pattern=r"^[\w.-]+/[\w.-]+$", description="account/project")]
ExitStatus = Annotated[int, Meta(ge=1, le=125, description="an exit status from 1 to 125")]
CheckName = Literal["races", "uninitialized", "bounds", "undefined", "sync", "subgroups", "precision", "limits", "all"]
Seconds = Annotated[float, Meta(gt=0, description="a number of seconds above 0")]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Source(Section, frozen=True, kw_only=True):
    """One of url, pypi, debian, github, git and path, and where it goes."""

    url: tuple[str, ...] = ()  # the first names the file; the others are mirrors
    mirrors: tuple[str, ...] = ()
    pypi: Name | None = None
    debian: PortName | None = None
    github: Repository | None = None
    git: str | None = None
    path: Relative | None = None
    version: str | None = None  # pypi, debian: where it is not the port's
    tag: str | None = None  # github
    commit: Commit | None = None  # git
    file: FileName | None = None
    into: Relative | None = None
    extract: bool = True


class Depends(Section, frozen=True, kw_only=True):
    """Debian package names; a name with a slash is another port."""

    fetch: tuple[Dependency, ...] = ()
    extract: tuple[Dependency, ...] = ()
    patch: tuple[Dependency, ...] = ()
    build: tuple[Dependency, ...] = ()
    lib: tuple[Dependency, ...] = ()
    run: tuple[Dependency, ...] = ()
    test: tuple[Dependency, ...] = ()


class Step(Section, frozen=True, kw_only=True):
    """`script` replaces a phase's work; `pre` and `post` add to it; `args` go to the build system."""

    script: str | None = None
    pre: str | None = None
    post: str | None = None
    args: tuple[str, ...] = ()
    env: dict[Variable, str] = field(default_factory=dict)
    timeout: Seconds | None = None
    silence: Seconds | None = None


class OptionEffect(Section, frozen=True, kw_only=True):
    """What an option adds. `args` go to configure; `expect` asserts values in CMake's cache afterwards."""

    depends: Depends = Depends()
    args: tuple[str, ...] = ()
    env: dict[Variable, str] = field(default_factory=dict)
    expect: dict[str, str] = field(default_factory=dict)


class Option(Section, frozen=True, kw_only=True):
    description: str = ""
    default: bool = False
    on: OptionEffect = field(default_factory=OptionEffect)
    off: OptionEffect = field(default_factory=OptionEffect)


class ShaderRule(Section, frozen=True, kw_only=True):
    """Applies to the modules whose source matches `match`, whose variant matches `variants` and that have `when`."""

    match: tuple[str, ...] = ("*",)  # globs, against the source's path or its file name
    variants: tuple[str, ...] = ("*",)  # globs
    when: dict[Variable, tuple[str, ...]] = field(default_factory=dict)  # a define, and the values that match
    defines: dict[Variable, str] = field(default_factory=dict)
    target: str | None = None
    exclude: str | None = None  # the reason for leaving them out
    error: str | None = None  # they must fail to compile, with this text in the message


class ShaderSet(Section, frozen=True, kw_only=True):
    """Shader sources and the variants in which each is compiled. Paths start at the unpacked source."""

    sources: tuple[Relative, ...]  # globs
    include: tuple[Relative, ...] = ()
    preamble: Relative | None = None  # a file, inserted after #version
    target: str = "vulkan1.1"  # vulkan1.0 to vulkan1.4
    optimize: Literal["none", "size", "performance"] = "none"
    defines: dict[Variable, str] = field(default_factory=dict)
    variants: dict[Name, dict[Variable, str]] = field(default_factory=dict)
    matrix: dict[Variable, tuple[str, ...]] = field(default_factory=dict)  # crossed with `variants`
    files: tuple[ShaderRule, ...] = ()


class Spirv(Section, frozen=True, kw_only=True):
    pre: str | None = None  # runs in the build root
    shaders: tuple[ShaderSet, ...] = ()
    collect: tuple[str, ...] = ()  # globs below the build folder, for modules that the project's build makes
    collect_exclude: dict[str, str] = field(default_factory=dict)  # a glob of file names, and the reason
    collect_target: str = "vulkan1.3"
    debug_option: Variable | None = None  # the option that makes the project's own compiler add debug information
    install: Relative | None = None  # a folder below the prefix that gets the modules
    timeout: Seconds | None = None
    silence: Seconds | None = None


class Parse(Section, frozen=True, kw_only=True):
    """How to read cases from a program's output, as regular expressions with named groups."""

    result: str  # groups: name (unless `start` gave it), status, and optionally message
    start: str | None = None  # group: name
    statuses: dict[str, Literal["Pass", "Fail", "Skip", "Warn"]] = field(default_factory=dict)


class Suite(Section, frozen=True, kw_only=True):
    name: Name
    runner: Literal["command", "ctest", "pytest", "shaders", "kernels"] = "command"
    vulkan: Literal["none", "required"] | None = None  # left out: required under shaders and kernels, else not tried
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

    @property
    def needs_vulkan(self) -> bool:
        return self.vulkan == "required" or (self.vulkan is None and self.runner in ("shaders", "kernels"))


class Coverage(Section, frozen=True, kw_only=True):
    """The least share of shader sources, in percent, that passing tests must dispatch on some driver."""

    floor: Annotated[float, Meta(ge=0, le=100)] = 0
    full_floor: Annotated[float, Meta(ge=0, le=100)] = 0
    line_floor: Annotated[float, Meta(ge=0, le=100)] = 0  # the same for the shaders' lines


class Recipe(Section, frozen=True, kw_only=True):
    name: PortName
    version: Version
    format: Literal[1] = 1
    revision: Annotated[int, Meta(ge=0)] = 0
    comment: str = ""
    www: str = ""
    license: str = ""
    maintainer: str = ""
    source: tuple[Source, ...] = ()
    uses: Literal["cmake", "meson", "autotools", "make"] | None = None
    depends: Depends = Depends()
    env: dict[Variable, str] = field(default_factory=dict)
    options: dict[Variable, Option] = field(default_factory=dict)
    extract: Step = field(default_factory=Step)
    patch: Step = field(default_factory=Step)
    configure: Step = field(default_factory=Step)
    spirv: Spirv | None = None
    build: Step = field(default_factory=Step)
    stage: Step = field(default_factory=Step)
    qa: dict[Name, str] = field(default_factory=dict)  # stage checks that are waived, each with its reason
    drivers: tuple[Name, ...] = ("lavapipe", "swiftshader")  # tested when no --driver is given
    tests: tuple[Suite, ...] = ()
    coverage: Coverage = Coverage()
