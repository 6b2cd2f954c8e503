"""The conversation with the shader compiler: a `Compilation`, answered by one `Compiled` for each task, in order."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Task:
    """One module to make."""

    name: str
    source: str
    variant: str = ""
    target: str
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
    state: Literal["valid", "invalid", "failed"]
    messages: str = ""
    cached: bool = False
    sha256: str = ""
    size: int = 0
    capabilities: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
