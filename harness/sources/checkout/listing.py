"""Which files of a checkout git tracks or would track. No file is read, and no link is followed."""

import functools
import os
import posixpath
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from harness.errors import InputError
from harness.recipe.git import Repository

Kind = Literal["file", "program", "link"]
GITLINK = "160000"
KINDS: dict[str, Kind] = {"100644": "file", "100755": "program", "120000": "link"}  # by git's modes

# What holds secrets by custom, and an editor's copy of the recipe. Such a file is built only if git tracks it.
_SECRET = re.compile(r"\.env(\..*|rc)?|\.netrc|\.git-credentials|\.pypirc|gha-creds-.*\.json|[.#]*harness\.yaml.+")
# An editor's files come and go with each file that it opens, and may hold text that was never saved.
_OF_EDITORS = re.compile(r"\..+\.(sw[a-px]|kate-swp)|.+~|\.#.+|#.+#|.+___jb_(tmp|old)___|4913")
_ODD_NAME = re.compile(r"(^|/)(\.{0,2}|\.git)(/|$)|\0")
_OWN = re.compile(r"\.harness(/|$)|harness(\.yaml|(@[^/]*)?\.lock)$")
_RUN = re.compile(r"(.*/)?\d{4}-\d\d-\d\d_\d\dh\d\dm\d\d\.\d{3}s(/|$)")  # --logs may put runs among the sources


class Listed(NamedTuple):
    kind: Kind
    tracked: bool
    status: os.stat_result


class Part(NamedTuple):
    """The checkout itself, or one of its submodules."""

    path: str  # with a / at its end; empty for the checkout itself
    repository: Repository
    settings: dict[str, str]
    submodules: dict[str, str]  # the pinned commits, by their paths in this part


@dataclass
class Listing:
    files: dict[str, Listed] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)  # each before its submodules
    absent: set[str] = field(default_factory=set)  # what a sparse checkout leaves out
    hidden: set[str] = field(default_factory=set)  # tracked, and git has been told not to look for edits to them
    left_out: list[str] = field(default_factory=list)  # untracked: secrets by their names, and other repositories


def is_source(name: str) -> bool:
    """The harness's own files are none: an edit to them builds only what it bears on."""
    return not _OWN.match(name)


def printable(name: str) -> str:
    """A file's name as a record holds it."""
    return os.fsencode(name).decode(errors="backslashreplace")


def is_plain(name: str) -> bool:
    """Whether the path stays below the folder at which it starts, and out of .git."""
    return not _ODD_NAME.search(name)


def list_checkout(folder: Path) -> Listing:
    """With the files of all submodules that are checked out."""
    listing = Listing()

    @functools.cache
    def is_folder(name: str) -> bool:
        status = _status(f"{folder}/{name}") if name and is_folder(posixpath.dirname(name)) else None
        return not name or bool(status and stat.S_ISDIR(status.st_mode))

    _add_part(listing, "", Repository.around(folder), is_folder)
    return listing


def _add_part(listing: Listing, path: str, repository: Repository, is_folder: Callable[[str], bool]) -> None:
    settings = repository.settings(r"^(core\.filemode|extensions\.objectformat|(remote|submodule)\..*\.url)$")
    part, folder = Part(path, repository, settings, {}), str(repository.folder)
    listing.parts.append(part)
    has_modes = settings.get("core.filemode") != "false"  # else every file may seem to be a program

    def add(name: str, mode: str | None) -> bool:
        if not is_plain(name):
            raise InputError(f"{repository.top}: git lists the path {name!a}, which no checkout may hold")
        status = _status(f"{folder}/{name}") if is_folder((path + name).rpartition("/")[0]) else None
        if status and stat.S_ISLNK(status.st_mode):
            listing.files[path + name] = Listed("link", bool(mode), status)
        elif status and stat.S_ISREG(status.st_mode):
            runs = status.st_mode & stat.S_IXUSR if has_modes else mode == "100755"
            listing.files[path + name] = Listed("program" if runs else "file", bool(mode), status)
        return status is not None

    for entry in repository.names("ls-files", "-z", "--stage", "-v"):
        facts, _, name = entry.partition("\t")
        tag, mode, commit, _ = facts.split()
        if tag == "S" or tag.islower():
            listing.hidden.add(path + name)
        if not add(name, mode) and tag in ("S", "s"):
            listing.absent.add(path + name)
        elif mode == GITLINK and path + name not in listing.files:
            part.submodules[name] = commit
    for name in repository.names("ls-files", "-z", "--others", "--exclude-standard"):
        if name.endswith("/") or _SECRET.fullmatch(name.rpartition("/")[2]):
            listing.left_out.append(path + name)
        elif not (_OF_EDITORS.fullmatch(name.rpartition("/")[2]) or _is_output(f"{folder}/{name}", name)):
            add(name, None)
    for name in part.submodules:
        inner = repository.folder / name
        if is_folder(path + name) and os.path.exists(inner / ".git"):
            _add_part(listing, f"{path}{name}/", Repository(inner, inner), is_folder)


def _is_output(path: str, name: str) -> bool:
    """Whether the harness itself writes the file: it is of a run, or this command's output was sent to it."""
    with suppress(OSError):
        if _RUN.match(name) or (os.path.islink(path) and _RUN.match(os.readlink(path))):
            return True
        return any(os.path.samestat(os.lstat(path), os.fstat(descriptor)) for descriptor in (1, 2))
    return False


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
