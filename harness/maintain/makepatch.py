"""Turns the edits of a shell into patches, in FreeBSD's form."""

import difflib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from harness.maintain.workspace import Workspace
from harness.recipe.patches import patch_files, patch_name, read_patch
from harness.recipe.port import Port
from harness.store.files import inside, write_atomic
from harness.store.records import Record

# More new files than this are the output of a build that was run in the shell.
MOST_NEW_FILES = 20
_HEADER = re.compile(rb"^--- ([^\t\n]+)[^\n]*\n\+\+\+ ([^\t\r\n]+)", re.MULTILINE)


class Change(Record, frozen=True, kw_only=True):
    file: str
    action: Literal["written", "removed", "left out"]
    patch: str | None = None
    reason: str = ""


def _content(top: Path, name: str) -> bytes | None:
    path = inside(top, name)
    return path.read_bytes() if path and not top.is_symlink() and path.is_file() else None


def unified(name: str, old: bytes | None, new: bytes | None) -> bytes:
    path = os.fsencode(name) + (b"\t" if " " in name else b"")
    labels = (
        (path, b"/dev/null") if new is None else (path.replace(os.fsencode(name), os.fsencode(name + ".orig")), path)
    )
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", text or b"") for text in (old, new))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, *labels)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _targets(patch: bytes) -> set[str]:
    return {os.fsdecode(old if new == b"/dev/null" else new).removeprefix("./") for old, new in _HEADER.findall(patch)}


def _net_change(patch: bytes) -> dict[bytes, int]:
    """How often each line is added, less how often it is removed: the same however the hunks were cut."""
    counts: dict[bytes, int] = {}
    for line in patch[max(0, patch.find(b"\n@@")) :].split(b"\n"):
        if line[:1] in (b"+", b"-"):
            counts[line[1:]] = counts.get(line[1:], 0) + (1 if line[:1] == b"+" else -1)
    return {line: count for line, count in counts.items() if count}


def make_patches(port: Port, workspace: Workspace, pristine: Path, only: Sequence[str] = ()) -> Iterator[Change]:
    """`pristine` is the source as it was unpacked; `only` names the files to save, if not all."""
    edits = [name for name in workspace.edits() if not only or name in only]
    made = {name for name in edits if _content(workspace.before, name) is None}
    for name in edits:
        before, new = _content(workspace.before, name), _content(workspace.source, name)
        if b"\0" in (before or b"") + (new or b""):
            yield Change(file=name, action="left out", reason="it is binary")
        elif not name.isprintable() or not (before or new):
            yield Change(file=name, action="left out", reason="it is empty, or its name is not printable")
        elif name in made and len(made) > MOST_NEW_FILES and not only:
            yield Change(file=name, action="left out", reason="one of many new files; name it to save it")
        else:
            yield _save(port, name, _content(pristine, name), before, new, workspace)
            _mark_saved(workspace, name, new)


def _save(
    port: Port, name: str, original: bytes | None, before: bytes | None, new: bytes | None, workspace: Workspace
) -> Change:
    patches = {path: read_patch(path) for path in patch_files(port)}
    touching = [path for path, text in patches.items() if name in _targets(text)]
    path, comment, base = port.patch_folder / patch_name(name), b"", before
    mending = workspace.facts.failed and workspace.facts.phase == "patch"
    if (
        len(touching) == 1
        and _targets(text := patches[touching[0]]) == {name}
        and (mending or _net_change(text) == _net_change(unified(name, original, before)))
    ):
        header = _HEADER.search(text)
        path, comment, base = touching[0], text[: header.start() if header else 0], original
    elif touching or path.exists():
        # Several patches, or a script, have changed this file. A patch that sorts after them all adds the edit.
        path = max(patches).with_name(f"{max(patches).name}+{patch_name(name).removeprefix('patch-')}"[:240])
    elif original is None and before is not None:
        return Change(file=name, action="left out", reason="the build makes it; edit what it is made from")
    if base == new:
        path.unlink(missing_ok=True)
        return Change(file=name, action="removed", patch=path.name)
    write_atomic(path, comment + unified(name, base, new))
    return Change(file=name, action="written", patch=path.name)


def _mark_saved(workspace: Workspace, name: str, content: bytes | None) -> None:
    if target := inside(workspace.before, name):
        if target.is_dir():
            shutil.rmtree(target)
        if content is None:
            target.unlink(missing_ok=True)
        else:
            write_atomic(target, content)
