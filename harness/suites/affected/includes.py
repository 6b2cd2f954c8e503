"""Which files of a source include which. It reads the text, so a branch that no variant compiles counts too.

A directive is taken to mean every file of that name, in any folder.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from harness.guest.spirv.compilers.table import LANGUAGES
from harness.sources.checkout.listing import printable
from harness.store.files import walk

_OF_SHADERS = {ending for language in LANGUAGES.values() for ending in language.endings}
_OF_SHADERS |= {"glslh", "glsli", "glslinc", "hlsli", "slangh", "fxh", "wesl", "spv"}
_OF_HEADERS = {"h", "hh", "hpp", "hxx", "inc", "inl"}
_INCLUDE = re.compile(rb"#[ \t]*(?:include|import)\w*[ \t]*(?:\\?[\"<]([^\"<>\n]+?)\\?[\">]|(\S))")
_IMPORT = re.compile(rb"\b(?:import|__include|__import)\s([^;\n]*)")
_WORD = re.compile(rb"[\w-]+")


def base(name: str) -> str:
    return posixpath.basename(name.replace("\\", "/")).lower()


def _ending(name: str) -> str:
    return base(name).rpartition(".")[2]


def is_shader(name: str) -> bool:
    return _ending(name) in _OF_SHADERS


def is_header(name: str) -> bool:
    return _ending(name) in _OF_HEADERS


def _as_module(word: str) -> str:
    """Slang looks for `import a_b` in a-b.slang."""
    return "module " + word.lower().replace("-", "_")


def files_in(folder: Path, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    for name, entry in walk(folder) if folder.is_dir() else ():
        if entry.is_symlink() or entry.is_file():
            yield prefix + printable(name), entry


class Includes:
    def __init__(self, files: Mapping[str, os.DirEntry[str]]) -> None:
        self._files = files
        self._users: dict[str, set[str]] = defaultdict(set)  # by the name in the directive
        self._by_macro: set[str] = set()  # the files with a directive whose name the preprocessor works out
        for name, entry in files.items():
            if entry.is_symlink():
                self._users[base(printable(os.readlink(entry)))].add(name)
            else:
                self._scan(name, self._text(name))

    def _text(self, name: str) -> bytes:
        """Empty for a link, and for a file that is no text."""
        if self._files[name].is_symlink():
            return b""
        with open(self._files[name], "rb") as file:
            if (start := file.read(4096)).startswith((b"\xff\xfe", b"\xfe\xff")):
                return (start + file.read()).decode("utf-16", errors="replace").encode()
            return b"" if b"\0" in start else start + file.read()

    def _scan(self, name: str, text: bytes) -> None:
        for literal, other in _INCLUDE.findall(text):
            if literal:
                self._users[base(literal.decode(errors="backslashreplace"))].add(name)
            elif other and (is_shader(name) or is_header(name)):
                self._by_macro.add(name)
        for line in _IMPORT.findall(text) if is_shader(name) else ():
            for word in _WORD.findall(line):
                self._users[_as_module(word.decode())].add(name)

    def users(self, name: str) -> set[str]:
        """The files that include this one themselves."""
        names = [base(name), *([_as_module(base(name).partition(".")[0])] if is_shader(name) else [])]
        return {user for each in names for user in self._users.get(each, ())} - {name}

    def with_users(self, names: Iterable[str]) -> set[str]:
        found = set(pending := list(names))
        while pending:
            pending += (more := self.users(pending.pop()) - found)
            found |= more
        return found

    def open_ended(self) -> list[str]:
        """The shaders, and their headers, that may include any file."""
        return [name for name in sorted(self._by_macro) if any(map(is_shader, self.with_users([name])))]

    def first_naming(self, names: Collection[str], among: Iterable[str]) -> tuple[str, str] | None:
        """One of these files whose text has one of the names, and that name."""
        wanted = {os.fsencode(base(name)): name for name in sorted(names)}
        for file in sorted(among) if wanted else ():
            text = self._text(file).lower()
            if name := next((name for word, name in wanted.items() if word in text), None):
                return file, name
        return None
