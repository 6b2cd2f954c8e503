"""The trees in which `shell` works. One is kept for as long as it holds edits that `makepatch` has not saved."""

import filecmp
import os
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.maintain.states import State
from harness.phases import stored
from harness.recipe.port import Port
from harness.store.cache import Cache
from harness.store.files import copy_tree, digest, make_readable, remove_tree, walk, write_json
from harness.store.records import Record

KIND = "workspaces"
_FACTS = "workspace.json"
_BY_PRODUCTS = (".orig", ".rej", "~", ".swp", ".o", ".d", ".log", ".pyc")


class Facts(Record, frozen=True, kw_only=True):
    format: int = 1
    phase: str
    failed: bool
    options: dict[str, bool]


class Workspace(NamedTuple):
    folder: Path

    @property
    def state(self) -> Path:
        return self.folder / "state"

    @property
    def source(self) -> Path:
        return self.state / stored.WORK / "src"

    @property
    def before(self) -> Path:
        """The source as it was when the first shell opened, or when its edits were last saved."""
        return self.folder / "before"

    @property
    def facts(self) -> Facts:
        return msgspec.json.decode((self.folder / _FACTS).read_bytes(), type=Facts)

    def edits(self) -> list[str]:
        """The regular files that were changed, made or removed."""
        make_readable(self.folder)
        old, new = _files(self.before), _files(self.source)
        changed = {name for name in old & new if not filecmp.cmp(self.before / name, self.source / name, shallow=False)}
        return sorted(name for name in changed | (old ^ new) if not name.endswith(_BY_PRODUCTS))


def _files(top: Path) -> set[str]:
    if top.is_symlink() or not top.is_dir():
        return set()
    return {name for name, entry in walk(top) if entry.is_file(follow_symlinks=False)}


def _home(cache: Cache, port: Port) -> Path:
    return cache.mutable(KIND, f"{port.slug}-{digest(os.fsencode(port.tree))[:12]}")


def workspaces(cache: Cache, port: Port) -> list[Workspace]:
    """The latest used first."""
    found = sorted(_home(cache, port).glob(f"*/{_FACTS}"), key=lambda path: -path.stat().st_mtime_ns)
    return [Workspace(path.parent) for path in found]


def open_workspace(cache: Cache, state: State, *, fresh: bool) -> Workspace:
    port = state.plan.port
    workspace = Workspace(_home(cache, port) / state.key[:16])
    cache.claims.claim(str(workspace.folder))
    for other in workspaces(cache, port):
        if other != workspace and (fresh or not other.edits()):
            cache.discard(other.folder, str(other.folder))
    if fresh or not (workspace.folder / _FACTS).exists():
        remove_tree(workspace.folder)
        copy_tree(state.work, workspace.state / stored.WORK)
        copy_tree(state.modules, workspace.state / stored.MODULES)
        workspace.before.mkdir()
        if not workspace.source.is_symlink() and workspace.source.is_dir():
            copy_tree(workspace.source, workspace.before)
    write_json(workspace.folder / _FACTS, Facts(phase=state.phase, failed=state.failed, options=port.options))
    return workspace
