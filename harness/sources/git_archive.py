"""A commit with its submodules, and theirs, as one tar file."""

import itertools
import shutil
import tarfile
from collections.abc import Container, Iterator
from pathlib import Path
from typing import BinaryIO

from harness.errors import HarnessError, PortError
from harness.recipe.schema import Source
from harness.sources.access.reach import Reach
from harness.sources.git import Commit, fetch_commit
from harness.sources.submodules import Submodule, over_https, submodule_address, submodules_of
from harness.store.files import file_digest, remove_tree

MAX_SUBMODULES = 500
_TOP = "source"


def archive_source(reach: Reach, source: Source, target: Path, recorded: Container[str] = ()) -> None:
    """A source that says nothing of submodules does without them if one of the `recorded` hashes does."""
    as_cloned, work = source.submodules is not None or source.serves, target.with_name(target.name + ".work")
    url = over_https(reach, str(source.git)) if as_cloned else str(source.git)
    work.mkdir()
    try:
        top = fetch_commit(reach, url, source.commit, source.tag, work / "top.git")
        wanted = [] if source.submodules is False else submodules_of(top)
        if not as_cloned:
            top.archive(_TOP, target, as_cloned=False)
            if not wanted or file_digest(target) in recorded:
                return
        with target.open("wb") as file:
            for prefix, commit in itertools.chain([(_TOP, top)], _below(reach, url, wanted, work)):
                commit.archive(prefix, work / "part.tar", as_cloned=True)
                _append(work / "part.tar", file)
            file.write(bytes(2 * tarfile.BLOCKSIZE))
    finally:
        remove_tree(work)


def _below(reach: Reach, url: str, wanted: list[Submodule], work: Path) -> Iterator[tuple[str, Commit]]:
    pending = [(_TOP, url, submodule) for submodule in wanted]
    for number, (above, parent, submodule) in enumerate(pending):
        if len(pending) > MAX_SUBMODULES:
            raise PortError(f"it has more than {MAX_SUBMODULES} submodules", "write `submodules: false`")
        prefix = f"{above}/{submodule.path}"
        try:
            address = over_https(reach, submodule_address(parent, submodule.url))
            commit = fetch_commit(reach, address, submodule.commit, None, work / f"{number}.git")
            pending += [(prefix, address, inner) for inner in submodules_of(commit)]
        except HarnessError as error:
            error.message = f"the submodule {prefix.partition('/')[2]}: {error.message}"
            error.hint = error.hint or "if the build does not need the submodules, write `submodules: false`"
            raise
        yield prefix, commit
        remove_tree(commit.repository)


def _append(part: Path, file: BinaryIO) -> None:
    """Without the blocks that end an archive."""
    start = file.tell()
    with tarfile.open(part) as archive:
        archive.getmembers()
        length = archive.offset
    with part.open("rb") as content:
        shutil.copyfileobj(content, file)
    file.seek(start + length)
    file.truncate()
