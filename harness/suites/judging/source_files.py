"""Finds the file that a module's debug information names, however the compiler spelt it."""

import functools
import posixpath
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from harness.guest.protocol.checks import OfModule
from harness.inputs.own_files import is_private_content
from harness.recipe import places
from harness.recipe.port import PREFIX
from harness.store.files import inside, walk
from harness.suites.judging.shader_names import ShaderNames
from harness.suites.session import Session

_MOST_BYTES = 16 << 20
_PLACE = re.compile(r"[^\s,;()\"']+(?=:\d)")


class Sources(ABC):
    """Nothing is read until a name is asked for. `top` is the folder of the source, as programs see it."""

    def __init__(self, top: str, shaders: ShaderNames, *, searches_all: bool) -> None:
        """With `searches_all`, the name that a module gives itself is located too."""
        self._top, self.shaders, self._searches_all = top, shaders, searches_all
        self._located: dict[tuple[str, tuple[str, ...]], str] = {}

    def locate(self, file: str | None, module: OfModule) -> str | None:
        """Its path in the unpacked source. A name that leads to no one file there stays as it is."""
        if not file:
            return None
        key = (file, tuple(self.shaders.sources(module)))
        if key not in self._located:
            self._located[key] = self._locate(*key)
        return self._located[key]

    def in_message(self, message: str, module: OfModule, file: str | None) -> str:
        """With each `file:line` located. `file` is one that it may name, which may hold spaces."""
        if file and " " in file:
            message = message.replace(f"{file}:", f"{self.locate(file, module)}:")
        return _PLACE.sub(lambda found: self.locate(found[0], module) or "", message.replace(f"{self._top}/", ""))

    @abstractmethod
    def read(self, name: str) -> bytes | None:
        """`name` is relative to the top, or a path as the program saw it."""

    @abstractmethod
    def names(self) -> Iterable[str]:
        """Of all files below the top."""

    def _locate(self, file: str, shaders: Sequence[str]) -> str:
        path = posixpath.normpath(file.replace("\\", "/"))
        if path.startswith(f"{self._top}/") or (path in shaders and not self._searches_all):
            return path.removeprefix(f"{self._top}/")
        namesakes = self._by_name.get(posixpath.basename(path), [])
        if posixpath.isabs(path):  # it may be a copy, in the build folder or among the installed files
            content = self.read(path)
            fitting = [name for name in namesakes if content is not None and self.read(name) == content]
        else:  # relative to a folder that is not known
            tail = re.sub(r"^(\.\./)+", "", path)
            fitting = [name for name in namesakes if f"/src/{name}".endswith(f"/{tail}")]
        folders = {posixpath.dirname(shader) for shader in shaders}
        for best in (
            [name for name in fitting if name in shaders],
            [name for name in fitting if name == path],
            [name for name in fitting if posixpath.dirname(name) in folders],
            fitting,
        ):
            if len(best) == 1:
                return best[0]
        return file

    @functools.cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self.names():
            found[posixpath.basename(name)].append(name)
        return found


def read_inside(top: Path, name: str) -> bytes | None:
    """No link leads out."""
    with suppress(OSError):
        found = inside(top, name) if "\0" not in name else None
        if found and found.is_file() and found.stat().st_size <= _MOST_BYTES:
            return found.read_bytes()
    return None


class SourceFiles(Sources):
    """Those of a port."""

    def __init__(self, session: Session) -> None:
        shaders = ShaderNames(session.manifest, session.modules)
        # Annotations need a path of the repository. A port's baselines know a shader by the name that it gives itself.
        super().__init__(places.source_dir(session.port), shaders, searches_all=session.port.checkout is not None)
        self._session = session

    def read(self, name: str) -> bytes | None:
        session, path = self._session, posixpath.normpath(posixpath.join(self._top, name))
        mounts: dict[str, Callable[[], Path | None]] = {
            places.work_dir(session.port): session.tree,
            places.TESTS: lambda: inside(session.port.folder, "tests"),
            places.FILES: lambda: inside(session.port.folder, "files"),
            PREFIX: session.prefix,
        }
        for mounted, folder in mounts.items():
            if path.startswith(f"{mounted}/") and (top := folder()):
                content = read_inside(top, path.removeprefix(f"{mounted}/"))
                # It will be published, as an excerpt or in sources/.
                return None if content is None or is_private_content(session.port, content) else content
        return None

    def names(self) -> Iterable[str]:
        top = inside(self._session.tree(), "src")
        entries = walk(top) if top and top.is_dir() else ()
        return (name for name, entry in entries if not entry.is_dir(follow_symlinks=False))
