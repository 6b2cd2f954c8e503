"""What a shader compiler is, and which one takes a source. The host reads this table too."""

import importlib
from collections.abc import Callable
from typing import NamedTuple, Protocol

from ...protocol.compiler import Task

# Gives a file's content, or None. A compiler opens every file with it, so the cache knows what a module is made of.
Read = Callable[[str], bytes | None]


class Output(NamedTuple):
    code: bytes | None  # None if it failed
    messages: str


class Compiler(Protocol):
    """A file of this folder."""

    def compile_task(self, task: Task, read: Read) -> Output: ...


class Language(NamedTuple):
    file: str
    endings: tuple[str, ...]
    packages: tuple[str, ...]  # of Debian


# The first that fits a source's name compiles it. GLSL has no ending of its own, so it comes last and takes any.
LANGUAGES = (Language("glsl", ("",), ("libshaderc1",)),)


def compiler_for(source: str) -> Compiler:
    """Imported only now, since a compiler loads a library that only its own root has."""
    language = next(each for each in LANGUAGES if source.endswith(each.endings))
    return importlib.import_module(f".{language.file}", __package__)
