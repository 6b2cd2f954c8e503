"""The user's own files, as a module's debug information names them."""

import functools
import itertools
import os
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from harness.errors import HarnessError
from harness.recipe.git import Repository
from harness.store.records import Manifest
from harness.suites.judging.shader_names import ShaderNames
from harness.suites.judging.source_files import Sources, read_inside

_MOST_FILES = 200_000  # the top may be a home folder


class OwnFiles(Sources):
    """A record gets published, so nothing is read that lies outside the top, or that its git does not track."""

    def __init__(self, top: Path) -> None:
        super().__init__(str(top), ShaderNames(Manifest(), Path), searches_all=True)
        self._folder = top

    def read(self, name: str) -> bytes | None:
        path = Path(posixpath.normpath(self._folder / name))
        if self._folder not in path.parents:
            return None
        name = str(path.relative_to(self._folder))
        if self._tracked is not None and (name not in self._tracked or path.is_symlink()):
            return None
        return read_inside(self._folder, name)

    @functools.cached_property
    def _tracked(self) -> set[str] | None:
        """None outside a repository."""
        if not any((folder / ".git").exists() for folder in (self._folder, *self._folder.parents)):
            return None
        with suppress(HarnessError, OSError):
            repository = Repository.around(self._folder)
            names = repository.names("ls-files", "-z", "--full-name", "--recurse-submodules")
            return {name.removeprefix(repository.prefix) for name in names}
        return set()

    def names(self) -> Iterable[str]:
        return itertools.islice(self._walk(), _MOST_FILES)

    def _walk(self) -> Iterator[str]:
        """Without hidden folders, virtual environments and CMake's build folders, which hold copies."""
        for folder, folders, files in os.walk(self._folder):
            made = folder != str(self._folder) and {"pyvenv.cfg", "CMakeCache.txt"}.intersection(files)
            folders[:] = [] if made else [name for name in folders if not name.startswith(".")]
            yield from (os.path.relpath(f"{folder}/{name}", self._folder) for name in files if not made)
