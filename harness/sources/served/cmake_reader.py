"""Follows a project's CMake files from the top, to find the downloads that a build on Linux can come to.

A branch is left out only if it is certain not to be taken, so the list errs on the long side.
"""

import itertools
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.sources.served.cmake_calls import Declaration, cpm_declaration, declaration
from harness.sources.served.cmake_syntax import Command, Truth, Word, read_commands, truth
from harness.sources.served.wish import Wish
from harness.store.files import inside

MAX_COMMANDS, MAX_DEPTH, MAX_VALUE = 300_000, 30, 4096
_ELSEWHERE = ("WIN32", "MSVC", "MINGW", "CYGWIN", "APPLE", "IOS", "ANDROID", "EMSCRIPTEN", "CMAKE_CROSSCOMPILING")
_PLATFORM = {**dict.fromkeys(_ELSEWHERE, "0"), "UNIX": "1", "LINUX": "1", "CMAKE_SYSTEM_NAME": "Linux"}
_REFERENCE = re.compile(r"\$\{([\w.+/-]+)\}")


class CMakeReader:
    """`unpacked` gives a dependency's own folder, if it can, so that its declarations are found too."""

    def __init__(self, options: Mapping[str, str], unpacked: Callable[[Wish], Path | None] = lambda _: None) -> None:
        self.declared: dict[Wish, Declaration] = {}
        self.files: dict[Wish, str] = {}  # those of file(DOWNLOAD), each with where it goes
        self._unpacked = unpacked
        self._values = {**_PLATFORM, **options}
        self._doubtful: set[str] = set()  # the variables that a branch set which may not be taken
        self._functions: dict[str, tuple[list[str], list[Command]]] = {}
        self._settled: set[str] = set()  # the names whose first declaration is certain to be reached
        self._entered: set[Wish | Path] = set()
        self._tops: list[Path] = []
        self._left, self._depth, self._certain = MAX_COMMANDS, 0, True

    def read(self, top: Path) -> None:
        self._tops.append(top := top.resolve())
        self._values["CMAKE_SOURCE_DIR"] = str(top)
        self._folder(top)
        while waiting := [wish for wish in self.declared if wish not in self._entered]:
            self._enter(waiting[0])

    def _file_at(self, path: Path) -> Path | None:
        found = (inside(top, str(path)) for top in self._tops if "\0" not in str(path) and len(str(path)) < 1000)
        return next((each for each in found if each and os.path.isfile(each)), None)

    @contextmanager
    def _with(self, values: dict[str, str]) -> Iterator[None]:
        before = {name: self._values.get(name, "") for name in values}
        self._values |= values
        self._depth += 1
        yield
        self._depth -= 1
        self._values |= before

    def _folder(self, folder: Path) -> None:
        if (file := self._file_at(folder / "CMakeLists.txt")) and file not in self._entered:
            self._entered.add(file)
            kept = {name: self._values.get(name, "") for name in ("PROJECT_SOURCE_DIR", "PROJECT_IS_TOP_LEVEL")}
            with self._with(kept | {"CMAKE_CURRENT_SOURCE_DIR": str(file.parent)}):
                self._include(file)

    def _include(self, file: Path) -> None:
        self._left -= file.stat().st_size // 256
        commands = read_commands(file) if self._left > 0 else []
        with self._with({"CMAKE_CURRENT_LIST_DIR": str(file.parent)}):
            self._run(commands)

    def _run(self, commands: list[Command]) -> None:
        outer, remaining = self._certain, iter(commands)
        branches: list[tuple[Truth, Truth]] = []  # whether this one is taken, and whether an earlier one was
        for name, written in remaining:
            self._left -= 1 + (len(branches) + len(written)) // 8
            if self._left < 0 or self._depth > MAX_DEPTH:
                break
            if name == "if":
                branches.append((self._truth(written), False))
            elif name in ("elseif", "else") and branches:
                done = True if True in branches[-1] else None if None in branches[-1] else False
                taken = True if name == "else" else self._truth(written)
                branches[-1] = (False if done or taken is False else None if done is None else taken, done)
            elif name == "endif":
                branches[-1:] = []
            elif name in ("function", "macro") and written:
                self._functions[written[0].text.lower()] = [word.text for word in written[1:]], _body(name, remaining)
            elif all(taken is not False for taken, _ in branches):
                self._certain = outer and all(taken for taken, _ in branches)
                self._command(name, self._words(written))
        self._certain = outer

    def _expanded(self, word: Word) -> str:
        """A variable that is not known stays as it is written."""
        text = word.text
        for _ in range(0 if word.form == "bracket" else 3):
            text = _REFERENCE.sub(lambda match: self._values.get(match[1], match[0]), text[:MAX_VALUE])
        return text[:MAX_VALUE]

    def _words(self, written: Sequence[Word]) -> list[str]:
        texts = ((self._expanded(word), word.form) for word in written)
        return [part for text, form in texts for part in (filter(None, text.split(";")) if form == "plain" else [text])]

    def _truth(self, written: Sequence[Word]) -> Truth:
        if any(name in self._doubtful for word in written for name in _REFERENCE.findall(word.text)):
            return None
        words = [Word(self._expanded(word), word.form) for word in written]
        return truth(words, lambda name: None if name in self._doubtful else self._values.get(name))

    def _set(self, name: str, value: str) -> None:
        doubtful = "${" in value or not (self._certain or self._values.get(name, value) == value)
        self._values[name] = value[:MAX_VALUE]
        self._doubtful |= {name} if doubtful else set()

    def _command(self, name: str, words: list[str]) -> None:
        here = Path(self._values["CMAKE_CURRENT_SOURCE_DIR"])
        match name, words:
            case "option", [key, *rest] if key not in self._values:
                self._set(key, rest[1] if rest[1:] else "OFF")
            case "set", [key, *rest] if "CACHE" in rest:
                if key not in self._values or rest[-1] == "FORCE" or "INTERNAL" in rest:
                    self._set(key, ";".join(rest[: rest.index("CACHE")]))
            case "set", [key, *rest]:
                self._doubtful |= set() if self._certain or key in self._values else {key}
                self._set(key, ";".join(word for word in rest if word != "PARENT_SCOPE"))
            case "list", ["APPEND" | "PREPEND", key, *rest]:
                self._set(key, ";".join([self._values.get(key, ""), *rest]))
            case "project", [_, *_]:
                at_top = str(here) == self._values["CMAKE_SOURCE_DIR"]
                self._values |= {"PROJECT_SOURCE_DIR": str(here), "PROJECT_IS_TOP_LEVEL": "ON" if at_top else "OFF"}
                self._values |= {"PROJECT_NAME": words[0], **({"CMAKE_PROJECT_NAME": words[0]} if at_top else {})}
            case "add_subdirectory", [folder, *_]:
                self._folder(here / folder)
            case "include" | "find_package", [module, *_]:
                stem = module if name == "include" else f"Find{module}"
                folders = self._values.get("CMAKE_MODULE_PATH", "").split(";")
                paths = [here / stem, *(here / folder / f"{stem}.cmake" for folder in folders if folder)]
                if file := next(filter(None, map(self._file_at, paths)), None):
                    self._include(file)
            case "file", ["DOWNLOAD", address, target, *rest]:
                hashes = re.findall(r"(?i)\bSHA256=([0-9a-f]{64})\b", " ".join(rest))
                self.files[Wish("", address, sha256=next(iter(hashes), None))] = target
            case "fetchcontent_declare" | "externalproject_add" | "fetchcontent_populate", [_, _, *_]:
                self._declare(declaration(words))
            case "cpmaddpackage" | "cpmfindpackage" | "cpmdeclarepackage", [_, *_]:
                if found := self._declare(cpm_declaration(words if "declare" not in name else ["NAME", *words])):
                    self._enter(found.wish)
            case "fetchcontent_makeavailable", _:
                names = {word.lower() for word in words}
                for wish in [wish for wish in self.declared if wish.name.lower() in names]:
                    self._enter(wish)
            case _ if name in self._functions:
                self._call(name, words)

    def _call(self, name: str, words: list[str]) -> None:
        parameters, body = self._functions[name]
        given = {f"ARGV{n}": word for n, word in enumerate(words)} | dict(zip(parameters, words, strict=False))
        with self._with(given | {"ARGN": ";".join(words[len(parameters) :]), "ARGV": ";".join(words)}):
            self._run(body)

    def _declare(self, found: Declaration | None) -> Declaration | None:
        """Of two with one name, CMake takes the first."""
        if not found or found.wish.name.lower() in self._settled:
            return None
        self._settled |= {found.wish.name.lower()} if self._certain else set()
        return self.declared.setdefault(found.wish, found)

    def _enter(self, wish: Wish) -> None:
        if wish not in self._entered:
            self._entered.add(wish)
            if folder := self._unpacked(wish):
                self._tops.append(folder.resolve())
                self._values |= dict(self.declared[wish].options)
                self._folder(folder / self.declared[wish].subfolder)


def _body(opening: str, remaining: Iterator[Command]) -> list[Command]:
    return list(itertools.takewhile(lambda command: command.name != f"end{opening}", remaining))
