"""A source tree, and what its build files say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from harness.store.files import inside
from harness.text import decode

_MOST_FILES, _MOST_BYTES = 2000, 1 << 19
_VENDORED = re.compile(r"(?i)(?:^|/)(?:subprojects|third[_-]?party|3rd[_-]?party|extern(?:al)?s?|vendor|deps)/")
_OF_A_PROJECT = re.compile(r"(?i)(.+/)(?:licen[cs]e|copying)(?:\.\w+)?")


class SourceTree:
    def __init__(self, top: Path, names: Iterable[str], submodules: Iterable[str] = ()) -> None:
        self.top, self.names = top, frozenset(names)
        # A folder with a licence and a build file of its own is another project's copy.
        licensed = {found[1] for name in self.names if (found := _OF_A_PROJECT.fullmatch(name))}
        copies = (folder for folder in licensed if {f"{folder}CMakeLists.txt", f"{folder}meson.build"} & self.names)
        self.submodules = tuple(f"{folder}/" for folder in submodules)
        self._others = (*copies, *self.submodules)
        self._own = sorted(filter(self.is_own, self.names))

    def is_own(self, name: str) -> bool:
        return not name.startswith(self._others) and not _VENDORED.search(name)

    def own(self, pattern: str) -> list[str]:
        """The project's own files whose path matches."""
        return list(filter(re.compile(pattern).fullmatch, self._own))

    def text(self, name: str) -> str:
        """The start of a file. It is empty where there is none, or where a link leads out of the tree."""
        path = inside(self.top, name) if name in self.names else None
        if not path or not path.is_file():
            return ""
        with path.open("rb") as file:
            return decode(file.read(_MOST_BYTES), "replace").replace("\r\n", "\n")

    def texts(self, pattern: str) -> str:
        return "\n".join(map(self.text, self.own(pattern)[:_MOST_FILES]))


class Wanted(NamedTuple):
    """Something that a build file looks for."""

    kind: Literal["cmake", "pkg-config", "program"]
    name: str
    required: bool = True


@dataclass(kw_only=True)
class Survey:
    uses: str | None = None
    name: str = ""
    version: str = ""
    packages: list[str] = field(default_factory=list)  # for the build, as a recipe names them
    wanted: list[Wanted] = field(default_factory=list)
    args: dict[str, str] = field(default_factory=dict)  # of configure, each with its reason
    runner: str | None = None  # the build system's own, if it declares tests
    compiles_shaders: bool = False  # into .spv files

    @property
    def options(self) -> dict[str, str]:
        return dict(arg.removeprefix("-D").partition("=")[::2] for arg in self.args)


def makes_modules(build_files: str) -> bool:
    return bool(re.search(r"(?i)glslc|glslang|slangc", build_files) and re.search(r"\.spv\b(?!\.)", build_files))
