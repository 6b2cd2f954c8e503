"""Looks in a failed build's tree for the address that a tool's complaint leaves out."""

import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.credentials import without_credentials
from harness.logs.network import URL
from harness.recipe import places
from harness.recipe.port import Port
from harness.sources.served.cmake_calls import declaration
from harness.sources.served.cmake_reader import CMakeReader
from harness.sources.served.cmake_syntax import read_commands
from harness.sources.served.reading import text_of
from harness.sources.served.wish import Wish
from harness.store.files import inside, walk

_MOST_FILES = 20_000
_SCRIPT = re.compile(r"(\.(sh|bash|py|cmake|mk|am|build|pl)|[Mm]akefile|CMakeLists\.txt)$|(^|/)[\w-]+$")
_FRAME = re.compile(r'File "([^"\n]+)", line \d+|^(\S+\.py):\d+: |CMake Error at (\S+):\d+', re.MULTILINE)


@dataclass(frozen=True)
class Clues:
    log: str
    port: Port  # in its snapshot
    work: Path  # the build tree

    @property
    def source(self) -> Path:
        return self._folder("src")

    @property
    def build(self) -> Path:
        return self._folder("build")

    @property
    def scripts(self) -> str:
        """The recipe, less the addresses that it declares."""
        return re.sub(r"(?m)^[ {-]*(url|git|www|mirrors):.*", "", self.port.text)

    @property
    def mounts(self) -> dict[str, Path]:
        """By their paths in the jail."""
        own = {places.TESTS: inside(self.port.folder, "tests"), places.FILES: inside(self.port.folder, "files")}
        return {places.source_dir(self.port): self.source} | {at: it for at, it in own.items() if it and it.is_dir()}

    def _folder(self, name: str) -> Path:
        """Recipe code may have put anything in its place."""
        return self.work if (path := self.work / name).is_symlink() or not path.is_dir() else path

    def cmake(self) -> CMakeReader:
        """The project's declarations, under the options that it was configured with."""
        cache = re.findall(r"^(\w+):(?:BOOL|STRING|UNINITIALIZED)=(.*)$", text_of(self.build, "CMakeCache.txt"), re.M)
        reader = CMakeReader(dict(cache))
        reader.read(self.source)
        return reader

    def populating(self) -> Iterator[Wish]:
        """What FetchContent has written down, with all variables replaced."""
        for name in ("_deps/*-subbuild/CMakeLists.txt", "*-subbuild/CMakeLists.txt"):
            for path in sorted(self.build.glob(name)):
                if (file := inside(self.build, str(path))) and file.is_file():
                    calls = (each.words for each in read_commands(file) if each.name == "externalproject_add")
                    for words in ([word.text for word in call] for call in calls if call):
                        found = declaration([words[0].removesuffix("-populate"), *words[1:]])
                        yield from [found.wish] if found else []

    def empty_files(self) -> set[str]:
        """A file(DOWNLOAD) that fails says nothing, and leaves one."""
        entries = (entry for top in (self.build, self.source) for _, entry in itertools.islice(walk(top), _MOST_FILES))
        return {each.name for each in entries if each.is_file(follow_symlinks=False) and not each.stat().st_size}

    def empty_submodules(self) -> dict[str, str]:
        """Their addresses, by path."""
        found: dict[str, str] = {}
        for section in text_of(self.source, ".gitmodules").split("[submodule")[1:]:
            keys = dict(re.findall(r'^[ \t]*(path|url) *= *"?([^"\n]*[^"\s])', section, re.MULTILINE))
            if len(keys) == 2 and "\0" not in section and (folder := inside(self.source, keys["path"])):
                found |= {} if os.path.isdir(folder) and os.listdir(folder) else {keys["path"]: keys["url"]}
        return found

    def addresses(self, host: str) -> list[str]:
        """Those on the host; with none given, those in the files that the complaint names."""
        for text in self._texts(everywhere=bool(host)):
            code = re.sub(r"(?m)^[ \t]*#.*", "", text)
            urls = dict.fromkeys(map(without_credentials, URL.findall(code)))
            if found := [url for url in urls if not host or re.match(rf"\w+://{re.escape(host)}[:/]", url)]:
                return found[:5]
        return []

    def _texts(self, *, everywhere: bool) -> Iterator[str]:
        named = [next(filter(None, match)) for match in _FRAME.findall(self.log)][-100:]
        quoted = "\n".join(re.findall(r"(?:urlopen|urlretrieve|Request)\(.*", self.log))
        yield self.log if everywhere else quoted
        for name in dict.fromkeys(reversed(named)):
            yield from (text_of(folder, name.removeprefix(f"{mount}/")) for mount, folder in self.mounts.items())
        yield self.scripts
        for folder in self.mounts.values() if everywhere else ():
            names = (name for name, _ in itertools.islice(walk(folder), _MOST_FILES) if _SCRIPT.search(name))
            yield from (text_of(folder, name) for name in names)
