"""Turns the edits of a shell into patches, in FreeBSD's form."""

import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from harness.maintain.debugging.diffs import Part, apply, move_edit, parts, unified
from harness.maintain.debugging.edited_tree import EditedTree, source_digest
from harness.recipe.patches import patch_files, patch_name, read_patch
from harness.recipe.port import Port
from harness.store.files import inside, write_atomic
from harness.store.records import Record

# More new files than this are the output of a build that was run in the shell.
MOST_NEW_FILES = 20
_LEAD = re.compile(rb"(?m)(?:^(?:diff |index |Index: |={9}|(?:new|old|deleted) (?:file )?mode )[^\n]*\n){0,5}\Z")


class Change(Record, frozen=True, kw_only=True):
    file: str
    action: Literal["written", "removed", "left out"]
    patch: str | None = None
    reason: str = ""


class _Step(NamedTuple):
    """What one of the port's patches does to a file."""

    patch: Path
    part: Part
    old: bytes | None
    new: bytes | None
    whole: bool


class _NotSaved(Exception):
    """An edit that stays in the shell."""


def _content(top: Path, name: str) -> bytes | None:
    path = inside(top, name)
    return path.read_bytes() if path and not top.is_symlink() and path.is_file() else None


def make_patches(port: Port, workspace: EditedTree, pristine: Path, only: Collection[str] = ()) -> Iterator[Change]:
    """`pristine` is the source as it is unpacked today; `only` names the files to save, if not all."""
    edits = [name for name in workspace.edits() if not only or name in only]
    made = {name for name in edits if _content(workspace.before, name) is None}
    for name in edits:
        before, new = _content(workspace.before, name), _content(workspace.source, name)
        try:
            if b"\0" in (before or b"") + (new or b""):
                raise _NotSaved("it is binary")
            if not name.isprintable() or not (before or new):
                raise _NotSaved("it is empty, or its name is not printable")
            if name in made and len(made) > MOST_NEW_FILES and not only:
                raise _NotSaved("one of many new files; name it to save it")
            yield from _save(port, name, _content(pristine, name), before, new, workspace)
            _mark_saved(workspace, name, new)
        except _NotSaved as reason:
            yield Change(file=name, action="left out", reason=str(reason))


def _save(
    port: Port, name: str, original: bytes | None, before: bytes | None, new: bytes | None, workspace: EditedTree
) -> Iterator[Change]:
    patches = {path: list(parts(read_patch(path))) for path in patch_files(port)}
    steps, patched = [], original
    for path, part in ((path, part) for path, found in patches.items() for part in found if name in part.names):
        steps.append(_Step(path, part, patched, *apply(part, patched)))
        patched = steps[-1].new
    if patched is None and before is not None and not steps:
        yield Change(file=name, action="left out", reason="the source lacks it; if the build makes it, edit its input")
        return
    facts, phase, unread = workspace.facts, port.recipe.patch, not all(patches.values())
    same_source, broken = facts.source == source_digest(port), not all(step.whole for step in steps)
    if before != patched and same_source and (phase.pre or phase.script or unread):
        # What these did to the file is unknown. A patch that sorts after all others adds the edit.
        yield _add(port, name, unified(name, before, new), last=bool(steps) or unread)
        return
    mending = same_source and facts.failed and facts.phase == "patch" and (broken or not phase.post)
    if before != patched and not mending:
        new = _moved(before, new, patched, broken=broken)
    # Backwards, so that the places of a patch's earlier parts stand.
    changed_in_place = len(steps) == 1 or (broken and not steps[-1].whole)
    for step in reversed(steps):
        if step is steps[-1] and changed_in_place:
            yield _replace(step, name, new)
        elif not step.whole:
            yield _replace(step, name, step.new)
    if not changed_in_place and new != patched:
        yield _add(port, name, unified(name, patched, new), last=bool(steps))


def _moved(before: bytes | None, new: bytes | None, patched: bytes | None, *, broken: bool) -> bytes | None:
    """The shell's file held more than today's patches make: a script's changes, another version, or other patches."""
    if broken:
        raise _NotSaved("its patch no longer applies; mend that in a new shell first")
    if new == patched or (new is None and before is not None):
        return new
    if before is None or new is None or patched is None or (moved := move_edit(before, new, patched)) is None:
        raise _NotSaved("a script, a patch or another version changes the same lines")
    return moved


def _replace(step: _Step, name: str, new: bytes | None) -> Change:
    """The text around the part stays, and so do the patch's parts for other files."""
    text, diff = read_patch(step.patch), unified(name, step.old, new)
    head, tail = text[: step.part.start], text[step.part.end :]
    text = head + diff + tail if diff else _LEAD.sub(b"", head) + tail
    if not any(parts(text)):
        step.patch.unlink()
        return Change(file=name, action="removed", patch=step.patch.name)
    write_atomic(step.patch, text)
    return Change(file=name, action="written", patch=step.patch.name)


def _add(port: Port, name: str, diff: bytes, *, last: bool) -> Change:
    own = patch_name(name).encode()[:200].decode(errors="ignore")
    own += ".diff" if own.endswith((".orig", ".rej", "~")) else ""
    path = port.patch_folder / own
    if last or path.exists():
        latest = max(patch_files(port)).name
        longer = f"{latest}+{own.removeprefix('patch-')}"
        path = path.with_name(own if own > latest else longer if len(longer.encode()) < 200 else f"{latest}+")
    write_atomic(path, diff)
    return Change(file=name, action="written", patch=path.name)


def _mark_saved(workspace: EditedTree, name: str, content: bytes | None) -> None:
    if target := inside(workspace.before, name):
        if target.is_dir():
            shutil.rmtree(target)
        for parent in (parent for parent in target.parents if parent.is_file()):  # a folder has taken a file's place
            parent.unlink()
        if content is None:
            target.unlink(missing_ok=True)
        else:
            write_atomic(target, content)
