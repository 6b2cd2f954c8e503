"""The conversation with the shader compiler: a `Compilation`, answered by one `Compiled` for each task, in order."""

from dataclasses import dataclass, field
from typing import Literal

LanguageName = Literal["glsl", "hlsl", "slang", "wgsl", "spvasm"]
Stage = Literal[
    "vertex",
    "tess_control",
    "tess_evaluation",
    "geometry",
    "fragment",
    "compute",
    "task",
    "mesh",
    "ray_generation",
    "intersection",
    "any_hit",
    "closest_hit",
    "miss",
    "callable",
]


@dataclass(frozen=True, kw_only=True)
class Task:
    """One module to make."""

    name: str
    source: str
    variant: str = ""
    target: str
    language: LanguageName = "glsl"
    stage: Stage | None = None  # the module must be of this stage
    default_stage: Stage | None = None  # for a source that does not say
    entry: str | None = None  # by default the one that the source marks, or else main
    compiler: str | None = None  # the libshaderc that the host must provide, if it is not the root's own
    defines: dict[str, str] = field(default_factory=dict)
    include: tuple[str, ...] = ()
    preamble: str | None = None
    optimize: str = "none"
    debug: bool = False  # with the source's names and lines
    error: str | None = None  # it must fail to compile, with this text
    collected: str | None = None  # where the container finds a module that the project's build made


@dataclass(frozen=True, kw_only=True)
class Compilation:
    tasks: tuple[Task, ...]
    output: str  # the folder for the modules
    jobs: int = 1
    cache: str | None = None  # a folder of earlier results
    tool: str = ""  # the hash of the packages and the code that compile; part of each key in the cache


@dataclass(frozen=True, kw_only=True)
class Compiled:
    name: str
    state: Literal["valid", "invalid", "failed", "several"]
    messages: str = ""
    cached: bool = False
    sha256: str = ""
    size: int = 0
    capabilities: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()  # where the state is "several": the source's entry points, each a task to come
