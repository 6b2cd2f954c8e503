"""Meson's wrap files. They are a stranger's text, and no name in them may lead out of the source."""

import configparser
import os
import re
from pathlib import Path
from typing import NamedTuple

from harness.recipe.schema import Source
from harness.sources.served.reading import text_of
from harness.sources.served.wish import Wish
from harness.store.files import inside

SUBPROJECTS = "subprojects"
_NAME = re.compile(r"(?!\.\.?$)[^/\x00-\x1f]{1,150}")
_MOST_OF_LOG = 32 << 20
_FATAL = re.compile(r"^(\S+):(\d{1,9}):\d+: ERROR: Automatic wrap-based subproject downloading is disabled", re.M)


class Wrap(NamedTuple):
    name: str
    kind: str  # file, git, hg or svn
    values: dict[str, str]
    folder: Path  # the one that it lies in
    provides: tuple[str, ...] = ()  # the names of dependencies and programs

    @property
    def directory(self) -> str:
        return self.values.get("directory", self.name)

    def wish(self, part: str = "source") -> Wish | None:
        """For its `source` or its `patch`; None if the project has that itself."""
        serves, values = f"wrap:{self.name}", self.values
        if self.kind == "git" and part == "source":
            recursive = values.get("clone-recursive", "").lower() == "true"
            return Wish(serves, values.get("url", ""), values.get("revision") or "HEAD", submodules=recursive)
        if f"{part}_url" not in values or f"{part}_filename" not in values:
            return None
        pin = values.get(f"{part}_hash", "")
        return Wish(serves, values[f"{part}_url"], sha256=pin if re.fullmatch(r"[0-9a-fA-F]{64}", pin) else None)

    def own_source(self, wish: Wish, part: str) -> Source:
        """What the wrap alone says of the download."""
        entry, fallback = wish.entry(), self.values.get(f"{part}_fallback_url")
        if entry.git:
            return entry
        urls = (*entry.url, *([fallback] if fallback else []))
        return Source(url=urls, sha256=entry.sha256, file=self.values[f"{part}_filename"])

    def package_file(self, name: str) -> Path | None:
        path = inside(self.folder, f"packagefiles/{name}")
        return path if path and os.path.exists(path) else None


def subprojects_of(project: Path) -> Path | None:
    folder = inside(project, SUBPROJECTS)
    return folder if folder and folder.is_dir() else None


def read_wraps(project: Path) -> list[Wrap]:
    """One that cannot be read is left to meson, which says why."""
    folder = subprojects_of(project)
    found = (_read(folder, path.name) for path in sorted(folder.glob("*.wrap"))) if folder else ()
    return [wrap for wrap in found if wrap]


def _read(folder: Path, name: str, redirects: int = 5) -> Wrap | None:
    path, parser = inside(folder, name), configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text_of(folder, name))
        section = parser.sections()[0]
    except (configparser.Error, IndexError):
        return None
    assert path
    provided = dict(parser["provide"]) if parser.has_section("provide") else {}
    provides = tuple(re.findall(r"[^\s,]+", ",".join([*provided, *provided.values()]).lower()))
    wrap = Wrap(Path(name).stem, section.removeprefix("wrap-"), dict(parser[section]), path.parent, provides)
    if wrap.kind == "redirect":
        return _read(path.parent, wrap.values.get("filename", ""), redirects - 1) if redirects else None
    names = [wrap.directory, *(wrap.values.get(f"{part}_filename", "unused") for part in ("source", "patch"))]
    return wrap if all(map(_NAME.fullmatch, names)) else None


def wraps_asked_for(source: Path, build: Path, wraps: list[Wrap]) -> list[Wrap]:
    """Those of these that meson could not download, the last one first."""
    log = text_of(build, "meson-logs/meson-log.txt", _MOST_OF_LOG)
    said = re.findall(r"Subproject +(\S+) is buildable: NO", log)
    if fatal := _FATAL.search(log):  # it gives only the place of the call
        call = "".join(text_of(source, fatal[1]).split("\n")[int(fatal[2]) - 1 :][:6]).partition(")")[0]
        words = [word.lower() for word in re.findall(r"'([^']+)'", call)]
        named = [wrap.name for wrap in wraps if {wrap.name.lower(), *wrap.provides}.intersection(words)]
        said += named or ([] if said else [wrap.name for wrap in wraps])
    return [wrap for name in dict.fromkeys(reversed(said)) for wrap in wraps if wrap.name == name]
