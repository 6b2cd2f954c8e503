"""The trees in which `shell` works. One is kept for as long as it holds edits that `makepatch` has not saved."""

import filecmp
import os
import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.maintain.debugging.entries import LINK, mode_of
from harness.maintain.debugging.redone import replacements
from harness.maintain.debugging.states import State
from harness.phases.context import MODULES, WORK
from harness.recipe.patch_outline import sections
from harness.recipe.patches import patch_files, read_patch
from harness.recipe.port import Port
from harness.sources.distfiles import downloaded, pin_in_recipe
from harness.store.cache import Cache
from harness.store.files import copy_tree, digest, make_readable, remove_tree, walk, write_json
from harness.store.records import Record

KIND = "workspaces"
_FACTS = "workspace.json"
_BACKUP = re.compile(r"(.+)(?:\.orig|\.rej|~)")
# What `cc -MD` writes. A program in D has the same ending.
_DEPENDENCIES = re.compile(rb"\s*\Z|[^\s:]+\.(?:o|lo|obj|spv|d)(?: [^\s:]+)* ?:(?:\s|\Z)")


class Facts(Record, frozen=True, kw_only=True):
    format: int = 1
    phase: str
    failed: bool
    options: dict[str, bool]
    source: str  # see source_digest
    replacements: tuple[str, ...] = ()  # the digests of what the patches changed when the shell opened


class Differences(NamedTuple):
    """The files and links that were changed, made or removed."""

    edits: list[str]
    by_products: list[str]  # of a compiler or an editor; they keep no tree


def source_digest(port: Port) -> str:
    """Tells one upstream source from another."""
    pinned = filter(None, (pin_in_recipe(port, source) for source in downloaded(port)))
    return digest([port.marked_version, [file.sha256 for file in (*port.distinfo.files, *pinned)]])


class EditedTree(NamedTuple):
    folder: Path

    @property
    def state(self) -> Path:
        return self.folder / "state"

    @property
    def source(self) -> Path:
        return self.state / WORK / "src"

    @property
    def before(self) -> Path:
        """The source as it was when the first shell opened, or when its edits were last saved."""
        return self.folder / "before"

    @property
    def facts(self) -> Facts:
        return msgspec.json.decode((self.folder / _FACTS).read_bytes(), type=Facts)

    def is_empty(self) -> bool:
        """The engine none moves the files out for a shell, and a container that is killed then takes them along."""
        return not any((self.state / WORK).glob("*"))

    def edits(self) -> list[str]:
        return self.differences().edits

    def differences(self) -> Differences:
        make_readable(self.folder)
        if self.is_empty():
            return Differences([], [])
        old, new = _modes(self.before), _modes(self.source)
        found = Differences([], [])
        for name in sorted(old.keys() | new.keys()):
            if old.get(name) == new.get(name) and _same(self.before / name, self.source / name, new[name]):
                continue
            if LINK in (old.get(name), new.get(name)):
                by_product = False
            elif name in old:
                by_product = _is_compiled(self.before / name)
            else:
                by_product = _is_by_product(self.source / name)
            (found.by_products if by_product else found.edits).append(name)
        return found


def _modes(top: Path) -> dict[str, int]:
    if top.is_symlink() or not top.is_dir():
        return {}
    return {name: mode for name, entry in walk(top) if (mode := mode_of(entry.stat(follow_symlinks=False)))}


def _same(one: Path, other: Path, mode: int) -> bool:
    return os.readlink(one) == os.readlink(other) if mode == LINK else filecmp.cmp(one, other, shallow=False)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _is_compiled(path: Path) -> bool:
    return path.suffix in (".o", ".pyc", ".swp") and b"\0" in _start(path)


def _is_by_product(path: Path) -> bool:
    """Of a new file. An ending alone proves nothing."""
    if (backup := _BACKUP.fullmatch(path.name)) and os.path.isfile(path.parent / backup[1]):
        return True
    if path.suffix == ".d" and _DEPENDENCIES.match(_start(path)):
        return True
    return _is_compiled(path) or _start(path).startswith((b"\x7fELF", b"!<arch>\n"))


def facts_of(port: Port, phase: str, *, failed: bool) -> Facts:
    hunks = (hunk for path in patch_files(port) for section in sections(read_patch(path)) for hunk in section.hunks)
    digests = tuple(sorted({change.digest for hunk in hunks for change in replacements(hunk)}))
    return Facts(phase=phase, failed=failed, options=port.options, source=source_digest(port), replacements=digests)


def _home(cache: Cache, port: Port) -> Path:
    return cache.mutable(KIND, f"{port.slug}-{digest(os.fsencode(port.tree))[:12]}")


def edited_trees(cache: Cache, port: Port) -> list[EditedTree]:
    """The latest used first."""
    found = sorted(_home(cache, port).glob(f"*/{_FACTS}"), key=lambda path: -path.stat().st_mtime_ns)
    return [EditedTree(path.parent) for path in found]


def open_edited_tree(cache: Cache, state: State, owner: Port, *, fresh: bool) -> EditedTree:
    """`owner` is the port whose `makepatch` finds it, which for a run's state is not the run's own copy."""
    tree = EditedTree(_home(cache, owner) / state.key[:16])
    cache.claims.claim(str(tree.folder))
    for other in edited_trees(cache, owner):
        if other != tree and (fresh or not other.edits()):
            cache.discard(other.folder, str(other.folder))
    if fresh or not (tree.folder / _FACTS).exists() or tree.is_empty():
        remove_tree(tree.folder)
        copy_tree(state.work, tree.state / WORK)
        copy_tree(state.modules, tree.state / MODULES)
        tree.before.mkdir()
        if not tree.source.is_symlink() and tree.source.is_dir():
            copy_tree(tree.source, tree.before)
    write_json(tree.folder / _FACTS, facts_of(state.plan.port, state.phase, failed=state.failed))
    return tree
