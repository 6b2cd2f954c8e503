"""A recipe's `spirv` section."""

from typing import Literal

from msgspec import field

from harness.guest.protocol.compiler import LanguageName, Stage
from harness.recipe.schema.values import Name, Relative, Seconds, Section, Variable

Entries = tuple[Variable, ...] | dict[Variable, Stage]  # entry points, which may each come with its stage


class ShaderRule(Section, frozen=True, kw_only=True):
    """Applies to the modules whose source matches `match`, whose variant matches `variants` and that have `when`."""

    match: tuple[str, ...] = ("*",)  # globs, against the source's path or its file name
    variants: tuple[str, ...] = ("*",)  # globs
    when: dict[Variable, tuple[str, ...]] = field(default_factory=dict)  # a define, and the values that match
    defines: dict[Variable, str] = field(default_factory=dict)
    target: str | None = None
    language: LanguageName | None = None
    stage: Stage | None = None  # they must be of this stage
    entry: Entries = ()
    exclude: str | None = None  # the reason for leaving them out
    error: str | None = None  # they must fail to compile, with this text in the message


class ShaderSet(Section, frozen=True, kw_only=True):
    """Shader sources and the variants in which each is compiled. Paths start at the unpacked source."""

    sources: tuple[Relative, ...]  # globs
    language: LanguageName | None = None  # by default each source's extension says
    stage: Stage | None = None  # where neither a source nor its name says
    entry: Entries = ()  # by default those that a source marks, or else main
    compiler: Literal["shaderc-2026.3"] | None = None  # in place of the base system's compiler of GLSL and validator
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
