"""Carries out the edits of --update-baseline, on text and on the user's files."""

import fcntl
import os
import stat
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from harness.errors import HostError
from harness.store.files import inside
from harness.store.records import BaselineEdit
from harness.suites.baselines.entries import name_in
from harness.suites.baselines.files import FOLDER, baseline_path, file_names
from harness.suites.baselines.linked import linked_golden
from harness.text import read_text


def edited_texts(texts: Mapping[str, str], edits: Iterable[BaselineEdit]) -> dict[str, str]:
    return {**texts, **{edit.file: _edited(texts.get(edit.file, ""), edit)[0] for edit in edits}}


def _edited(text: str, edit: BaselineEdit) -> tuple[str, BaselineEdit]:
    """The new text, and the part of the edit that it took. A line takes the place of the one that it replaces."""
    lines = text.removesuffix("\n").split("\n") if text else []
    present = {line.strip() for line in lines}
    removed = tuple(line for line in edit.removed if line in present)
    kept = present.difference(removed)
    added = [line for line in edit.added if line not in kept]
    if fails := edit.file.endswith("-fails.txt"):
        # What the user has written about a test since the run began stands.
        names = set(map(name_in, kept))
        theirs = [name for line in edit.removed if (name := name_in(line)) in names and line not in present]
        added = [line for line in added if name_in(line) not in names and not any(_about(line, n) for n in theirs)]
    new, left = [], list(added)
    for line in lines:
        if line.strip() not in removed:
            new.append(line)
        elif fails and (successor := next((each for each in left if _about(each, name_in(line))), None)):
            new.append(successor)
            left.remove(successor)
    return "".join(f"{line}\n" for line in (*new, *left)), BaselineEdit(
        file=edit.file, removed=removed, added=tuple(added)
    )


def _about(added: str, name: str | None) -> bool:
    """An added line always names its suite; the other name may not."""
    full = name_in(added) or ""
    return name in (full, full.partition("/")[2])


def check_writable(folder: Path) -> None:
    """Refuse at the start a recipe's folder in which `apply_edits` would fail at the end."""
    homes = {baseline_path(folder, name).resolve().parent for name in file_names(folder)}
    for home in sorted({*homes, folder / FOLDER if os.path.lexists(folder / FOLDER) else folder}):
        try:
            tempfile.TemporaryFile(dir=home).close()
        except OSError as error:
            raise _unwritable(home, error) from None


def apply_edits(folder: Path, edits: Sequence[BaselineEdit], run_folder: Path) -> tuple[BaselineEdit, ...]:
    """Change all the files below the recipe's folder, or none. Returns what was really removed and added."""
    if not edits:
        return ()
    try:
        with ExitStack() as stack:
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            with suppress(OSError):  # shards may end together; some network file systems have no such lock
                fcntl.flock(handle, fcntl.LOCK_EX)
            texts: dict[Path, str] = {}
            images: dict[Path, bytes | None] = {}
            done = []
            for edit in edits:
                if edit.golden is not None and (picture := linked_golden(folder, edit.file)):
                    images[picture if edit.golden else folder / FOLDER / edit.file] = _picture(run_folder, edit.golden)
                    done.append(edit)
                    continue
                path = baseline_path(folder, edit.file).resolve()
                if edit.golden is not None:
                    if edit.golden or path.exists():  # a link is replaced, since another test may share its file
                        images[folder / FOLDER / edit.file] = _picture(run_folder, edit.golden)
                        done.append(edit)
                    continue
                text, taken = _edited(texts.get(path, read_text(path) if path.exists() else ""), edit)
                if taken.removed or taken.added:
                    texts[path] = text
                    done.append(taken)
            _replace_all({path: _encoded(path, text) for path, text in texts.items()} | images, stack)
        for path in (path for path, data in images.items() if data is None):
            with suppress(OSError):
                for above in path.parents[: path.parents.index(folder / FOLDER)]:
                    above.rmdir()
    except OSError as error:
        raise _unwritable(folder / FOLDER, error) from None
    return tuple(done)


def _picture(run_folder: Path, name: str) -> bytes | None:
    if (path := inside(run_folder, name)) is None:
        raise HostError(f"the picture {name} lies outside the run's folder")
    return path.read_bytes() if name else None


def _encoded(path: Path, text: str) -> bytes:
    return (text.replace("\n", "\r\n") if path.exists() and b"\r\n" in path.read_bytes() else text).encode()


def _replace_all(contents: Mapping[Path, bytes | None], stack: ExitStack) -> None:
    """None removes a file. All is written first, so going back takes only renames, which a full disk allows."""
    steps = []
    for path, new in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        old_file = _beside(path, "old", path.read_bytes(), stack) if path.exists() else None
        steps.append((path, None if new is None else _beside(path, "new", new, stack), old_file))
    try:
        for path, new_file, _ in steps:
            if new_file:
                os.replace(new_file, path)
            else:
                path.unlink()
    except BaseException:
        for path, new_file, old_file in steps:
            if (new_file or path).exists():
                continue
            if old_file:
                os.replace(old_file, path)
            else:
                path.unlink()
        raise


def _beside(path: Path, role: str, data: bytes, stack: ExitStack) -> Path:
    """A hidden file that has the mode and the owner of `path`."""
    copy = path.with_name(f".{path.name}.{os.urandom(4).hex()}.{role}")
    stack.callback(copy.unlink, missing_ok=True)
    with open(copy, "xb") as file:
        if path.exists():
            status = path.stat()
            with suppress(PermissionError):  # only root may give a file away
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(status.st_mode))
        file.write(data)
    return copy


def _unwritable(place: Path, error: OSError) -> HostError:
    return HostError(
        f"--update-baseline cannot write to {place}: {error.strerror}",
        "no baseline was changed; run it in a copy of the tree that can be written",
    )
