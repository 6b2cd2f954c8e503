"""Finds what the wraps of a meson project need, and the wraps of what they bring."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness.errors import HarnessError, PortError
from harness.recipe.schema import Source
from harness.sources.served.wish import Wish
from harness.sources.served.wraps import SUBPROJECTS, Wrap, read_wraps, subprojects_of
from harness.sources.unpack import move_over, unpack
from harness.store.files import copy_tree, inside, make_folder

MAX_WRAPS = 500


class WrapDownload(NamedTuple):
    wrap: str
    file: str
    sha256: str
    commit: str  # it has one of the two


@dataclass
class Subprojects:
    """`obtain` is given what a wrap asks for, and the source that the wrap alone would make of it."""

    obtain: Callable[[Wish, Source], Path]
    scratch: Path
    whole: bool = False  # unpack every archive in full, and not just to find more wraps
    archives: dict[str, Path] = field(default_factory=dict)  # by their names in meson's package cache
    trees: list[tuple[Wrap, Path]] = field(default_factory=list)  # with their overlays, but not their diff files
    self_pinned: list[WrapDownload] = field(default_factory=list)  # `obtain` notes those with no entry here
    missing: list[tuple[Wrap, HarnessError]] = field(default_factory=list)

    def gather(self, top: Path) -> None:
        if not (home := subprojects_of(top)):
            return
        projects, seen, own = [top], list[tuple[str, dict[str, str]]](), {wrap.name for wrap in read_wraps(top)}
        for project in projects:
            folder = subprojects_of(project)
            present = sorted(path for path in folder.iterdir() if not path.is_symlink()) if folder else []
            projects += [path for path in present if path.is_dir() and path.name != "packagefiles"]
            for wrap in read_wraps(project):
                if (wrap.name, wrap.values) in seen or (project != top and wrap.name in own):  # the top's one wins
                    continue
                seen.append((wrap.name, wrap.values))
                if len(seen) > MAX_WRAPS:
                    raise PortError(f"the project has more than {MAX_WRAPS} wraps")
                is_there = any(_is_filled(place / wrap.directory) for place in (home, wrap.folder))
                if wrap.kind in ("file", "git") and not is_there:
                    try:
                        projects.append(self._bring(wrap))
                    except HarnessError as error:
                        self.missing.append((wrap, error))

    def _bring(self, wrap: Wrap) -> Path:
        source, patch = self._archive(wrap, "source"), self._archive(wrap, "patch")
        holder = Path(tempfile.mkdtemp(dir=self.scratch))
        tree = holder / wrap.directory
        if source and (wrap.kind == "git" or "lead_directory_missing" in wrap.values):
            top, outer = self._unpacked(wrap, source)
            (top if wrap.kind == "git" else outer).rename(tree)
        elif source:
            move_over(self._unpacked(wrap, source)[1], holder)
        if patch:
            move_over(self._unpacked(wrap, patch)[1], holder)
        if tree.is_symlink() or tree.is_file():
            raise PortError(f"{wrap.directory} of {wrap.name}.wrap is not a folder")
        if name := wrap.values.get("patch_directory"):
            if (files := wrap.package_file(name)) and files.is_dir():
                copy_tree(files, copy := Path(tempfile.mkdtemp(dir=self.scratch)))
                make_folder(tree)
                move_over(copy, tree)
            elif wrap.kind == "git":
                raise PortError(f"{wrap.name}.wrap names the patch directory {name}, which does not exist")
        self.trees.append((wrap, tree))
        return tree

    def _archive(self, wrap: Wrap, part: str) -> Path | None:
        name = wrap.values.get(f"{part}_filename")
        if not (wish := wrap.wish(part)):
            path = wrap.package_file(name) if name else None
            return path if path and path.is_file() else None
        cached = inside(wrap.folder, f"packagecache/{name}") if wish.revision is None else None
        if cached and cached.is_file():  # as in a release that was made with `meson dist`
            return cached
        path = self.obtain(wish, wrap.own_source(wish, part))
        self.archives |= {str(name): path} if wish.revision is None else {}
        return path

    def _unpacked(self, wrap: Wrap, archive: Path) -> tuple[Path, Path]:
        """Its single top folder, and the folder around that."""
        outer, whole = Path(tempfile.mkdtemp(dir=self.scratch)), self.whole or wrap.kind == "git"
        name = f"an archive of {wrap.name}.wrap"
        return unpack(archive, name, outer, lambda member: whole or SUBPROJECTS in member), outer


def _is_filled(folder: Path) -> bool:
    return folder.is_dir() and bool(os.listdir(folder))
