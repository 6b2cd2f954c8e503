"""What a shader compiler is, and which one takes a source. The host reads this table too."""

import importlib
from collections.abc import Callable
from typing import NamedTuple, Protocol

from ...protocol.compiler import LanguageName, Stage, Task

TOOLS = "/mnt/tools"  # has a folder for each tool that the host provides

# Gives a file's content, or None. A compiler opens every file with it, so the cache knows what a module is made of.
Read = Callable[[str], bytes | None]


class Output(NamedTuple):
    code: bytes | None  # None if it failed
    messages: str  # each starts with FILE:LINE: error: or warning:, with a column after the line where one is known
    lines: tuple[int, ...] = ()  # the source's line of each instruction, where the compiler knows them


class Compiler(Protocol):
    """A file of this folder."""

    def compile_task(self, task: Task, read: Read) -> Output: ...


class Language(NamedTuple):
    title: str
    file: str
    endings: tuple[str, ...]
    tool: str | None = None  # what it needs beside libshaderc
    lacks: tuple[str, ...] = ()  # keys of a shader set that have no meaning in it
    oldest_target: str = "vulkan1.0"
    optimizes: bool = False  # else the module goes through SPIRV-Tools' optimiser afterwards
    has_lines: bool = True  # whether its modules can have debug information


STAGE_ENDINGS: dict[str, Stage] = {
    "vert": "vertex",
    "tesc": "tess_control",
    "tese": "tess_evaluation",
    "geom": "geometry",
    "frag": "fragment",
    "comp": "compute",
    "task": "task",
    "mesh": "mesh",
    "rgen": "ray_generation",
    "rint": "intersection",
    "rahit": "any_hit",
    "rchit": "closest_hit",
    "rmiss": "miss",
    "rcall": "callable",
}
LANGUAGES: dict[LanguageName, Language] = {
    "glsl": Language("GLSL", "glsl", ("glsl", *STAGE_ENDINGS), optimizes=True),
    "hlsl": Language("HLSL", "slang", ("hlsl",), "slang", oldest_target="vulkan1.1"),
    "slang": Language("Slang", "slang", ("slang",), "slang", oldest_target="vulkan1.1"),
    "wgsl": Language("WGSL", "wgsl", ("wgsl",), "tint", ("include",), "vulkan1.1", has_lines=False),
    "spvasm": Language("SPIR-V assembly", "assembly", ("spvasm",), None, ("include", "preamble", "defines")),
}


def compiler_for(language: LanguageName) -> Compiler:
    """Imported only now, since a compiler loads a library that is there only for the ports that use it."""
    return importlib.import_module(f".{LANGUAGES[language].file}", __package__)
