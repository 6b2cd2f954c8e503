"""The trees in which `shell` works. One is kept for as long as it holds edits that `makepatch` has not saved."""

import filecmp
import os
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.maintain.debugging.states import State
from harness.recipe.port import Port
from harness.runs.build import stored
from harness.store.cache import Cache
from harness.store.files import copy_tree, digest, make_readable, remove_tree, walk, write_json
from harness.store.records import Record

KIND = "workspaces"
_FACTS = "workspace.json"
_NEVER_SOURCE = (".orig", ".rej", "~", ".swp", ".o", ".pyc")
_BY_PRODUCTS = (".d", ".log")  # where they are new


class Facts(Record, frozen=True, kw_only=True):
    format: int = 1
    phase: str
    failed: bool
    options: dict[str, bool]
    source: str  # see source_digest


def source_digest(port: Port) -> str:
    """Tells one upstream source from another."""
    return digest([port.recipe.version, [file.sha256 for file in port.distinfo.files]])


class EditedTree(NamedTuple):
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
        """The regular files that were changed, made or removed, less those that a compiler or an editor made."""
        make_readable(self.folder)
        old, new = _files(self.before), _files(self.source)
        changed = {name for name in old & new if not filecmp.cmp(self.before / name, self.source / name, shallow=False)}
        made = {name for name in new - old if not name.endswith(_BY_PRODUCTS) and not _is_program(self.source / name)}
        return sorted(name for name in changed | made | (old - new) if not name.endswith(_NEVER_SOURCE))


def _is_program(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8).startswith((b"\x7fELF", b"!<arch>\n"))


def _files(top: Path) -> set[str]:
    if top.is_symlink() or not top.is_dir():
        return set()
    return {name for name, entry in walk(top) if entry.is_file(follow_symlinks=False)}


def _home(cache: Cache, port: Port) -> Path:
    return cache.mutable(KIND, f"{port.slug}-{digest(os.fsencode(port.tree))[:12]}")


def edited_trees(cache: Cache, port: Port) -> list[EditedTree]:
    """The latest used first."""
    found = sorted(_home(cache, port).glob(f"*/{_FACTS}"), key=lambda path: -path.stat().st_mtime_ns)
    return [EditedTree(path.parent) for path in found]


def open_edited_tree(cache: Cache, state: State, owner: Port, *, fresh: bool) -> EditedTree:
    """`owner` is the port whose `makepatch` finds it, which for a run's state is not the run's own copy."""
    port = state.plan.port
    workspace = EditedTree(_home(cache, owner) / state.key[:16])
    cache.claims.claim(str(workspace.folder))
    for other in edited_trees(cache, owner):
        if other != workspace and (fresh or not other.edits()):
            cache.discard(other.folder, str(other.folder))
    if fresh or not (workspace.folder / _FACTS).exists():
        remove_tree(workspace.folder)
        copy_tree(state.work, workspace.state / stored.WORK)
        copy_tree(state.modules, workspace.state / stored.MODULES)
        workspace.before.mkdir()
        if not workspace.source.is_symlink() and workspace.source.is_dir():
            copy_tree(workspace.source, workspace.before)
    facts = Facts(phase=state.phase, failed=state.failed, options=port.options, source=source_digest(port))
    write_json(workspace.folder / _FACTS, facts)
    return workspace
