"""Makes a checkout's files anew from what a run or a package records: the commit, the edits, and some names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.recipe.checkouts import without_first_source
from harness.recipe.git import Repository
from harness.recipe.port import CHECKOUTS, PROJECT_CATEGORY, Port
from harness.recipe.tree import load_port
from harness.runs.request import Request
from harness.sources.checkout.contents import disguised
from harness.sources.checkout.edits import (
    Blob,
    lfs_object,
    plain_git,
    sha256_of,
    tree_of,
    with_crlf,
    write_blob,
    write_blobs,
)
from harness.sources.checkout.frozen import (
    CONTENTS,
    EDITS,
    RECORD,
    File,
    Frozen,
    files_digest,
    frozen_checkout,
    read_files,
    read_record,
)
from harness.sources.checkout.listing import Listing, is_plain, is_source, list_checkout, printable
from harness.store.checkout_record import CheckoutRecord, Submodule
from harness.store.files import inside, remove_tree, walk

_UNKNOWN = "unknown"


def kept_port(tree: Path, origin: str) -> Port:
    """A port of a run's own tree, which has the names of a checkout's files, and not their contents."""
    port = with_kept_checkout(replace(load_port(tree, origin), snapshot_of=tree), as_written=True)
    if port.checkout:
        read_files(port.checkout_folder)  # it raises if the run is not whole
    return port


def with_kept_checkout(port: Port, *, as_written: bool) -> Port:
    """A run keeps a recipe as it was written. A package's has lost the source that --checkout replaced."""
    if not os.path.lexists(port.checkout_folder / RECORD):
        return port
    record, is_project = read_record(port.checkout_folder), port.origin.startswith(f"{PROJECT_CATEGORY}/")
    port = without_first_source(port) if as_written and not is_project else port
    return replace(
        port, checkout=port.home, is_project=is_project, checkout_into=record.into, tests_at=record.tests_folder
    )


def restore_checkouts(request: Request, near: Sequence[Path], *, as_written: bool, exact: bool = True) -> Request:
    """For a request of a restored tree. The commits are looked for in the git checkouts around the folders `near`.

    Unless it must be `exact`, untracked files that are gone are left out, and absent submodules are fetched.
    """
    ports = {origin: with_kept_checkout(port, as_written=as_written) for origin, port in request.ports.items()}
    for port in (port for port in ports.values() if port.checkout):
        folder = port.checkout_folder
        if folder.resolve() != request.tree.resolve() / CHECKOUTS / port.origin or (folder / EDITS).is_symlink():
            raise InputError(f"{port.origin}: the record of its checkout is a link")
        record, edits = read_record(folder), (folder / EDITS).read_bytes()
        remove_tree(folder)
        (folder / CONTENTS).mkdir(parents=True)
        repository = repository_of(port.origin, record, near)
        record = _with_what_is_here(record, repository) if repository and not exact else record
        _restore(port, record, edits, repository).save(folder)
    return replace(request, ports=ports)


def _with_what_is_here(record: CheckoutRecord, repository: Repository) -> CheckoutRecord:
    here = set(map(printable, list_checkout(repository.folder).files)) if record.untracked else set()
    submodules = tuple(
        replace(each, fetched=True) if each.url and not _submodule(each, repository) else each
        for each in record.submodules
    )
    untracked = tuple(name for name in record.untracked if name in here)
    digest = record.tracked_digest if submodules == record.submodules else _UNKNOWN
    return replace(record, untracked=untracked, submodules=submodules, tracked_digest=digest)


def _submodule(submodule: Submodule, top: Repository) -> Repository | None:
    """If it is checked out, and has its commit."""
    folder = inside(top.folder, submodule.path)
    found = Repository(folder, folder) if folder and os.path.exists(folder / ".git") else None
    return found if found and _has(found, submodule.commit) else None


def checkout_at(port: Port, repository: Repository, commit: str, other: CheckoutRecord) -> None:
    """Put another commit in the place of a restored checkout. It keeps the untracked files that `other` has too."""
    folder, frozen = port.checkout_folder, frozen_checkout(port)
    entries = (entry.partition("\t") for entry in repository.names("ls-tree", "-r", "-z", "--end-of-options", commit))
    pinned = {name: facts.split()[2] for facts, _, name in entries if facts.split()[1] == "commit"}
    submodules = tuple(
        replace(each, commit=pinned.get(each.path, each.commit))
        for each in {each.path: each for each in (*other.submodules, *frozen.record.submodules)}.values()
        if any(f"{each.path}/".startswith(f"{path}/") for path in pinned)
    )
    untracked = tuple(name for name in frozen.record.untracked if name in other.untracked)
    record = replace(frozen.record, commit=commit, submodules=submodules, edited=(), untracked=untracked, filtered=())
    record = _with_what_is_here(record, repository)
    files = _stored(_committed(record, repository), frozen.store)
    kept = {name: file for name, file in frozen.files.items() if printable(name) in untracked}
    record = replace(record, tracked_digest=files_digest(files))
    Frozen(dict(sorted((kept | files).items())), record, b"", frozen.store).save(folder)


def _stored(blobs: Iterable[tuple[str, Blob]], store: Path) -> dict[str, File]:
    files = {}
    for name, (kind, data) in blobs:
        files[name] = File(kind, sha256_of(data))
        if not (path := store / files[name].sha256).exists():
            path.write_bytes(data)
    return dict(sorted(files.items()))


def _has(repository: Repository, commit: str | None) -> bool:
    return commit is None or repository.value("cat-file", "-e", "--end-of-options", f"{commit}^{{tree}}") is not None


def repository_of(origin: str, record: CheckoutRecord, near: Sequence[Path]) -> Repository | None:
    """With no commit, the edits are the whole project."""
    for folder in near:
        with suppress(InputError):
            top = Repository.around(folder.resolve()).top
            if (own := inside(top, record.folder)) and own.is_dir() and _has(Repository(top, own), record.commit):
                return Repository(top, own)
    if record.commit is None:
        return None
    hint = f"run this in a clone of {record.remote or 'its repository'} that has the commit"
    hint += "; a shallow clone needs `git fetch --unshallow`"
    raise InputError(f"{origin} was built from the commit {record.commit}, which no checkout here has", hint)


def _restore(port: Port, record: CheckoutRecord, edits: bytes, repository: Repository | None) -> Frozen:
    store, work = port.checkout_folder / CONTENTS, port.checkout_folder / "work"
    write_blobs(work, _committed(record, repository) if repository else ())
    code, _, said = plain_git(work, "apply", "--whitespace=nowarn", given=edits) if edits else (0, b"", "")
    if code:
        raise InputError(f"{port.origin}: the recorded edits do not apply to {record.commit}: {said}")
    names = [name for name, entry in walk(work) if not entry.is_dir(follow_symlinks=False)]
    files = _stored(((name, read_blob(work / name)) for name in names), store)
    remove_tree(work)
    if record.tracked_digest not in (files_digest(files), _UNKNOWN):
        raise InputError(f"{port.origin}: the commit and the recorded edits do not give the files that were built")
    listing = list_checkout(repository.folder) if repository and (record.private or record.own_untracked) else Listing()
    present = {printable(name): name for name in listing.files}

    def private(name: str) -> Blob:
        if repository is None or name not in present:
            hint = "no run or package holds such a file: put it into this checkout, or `git add` it and build again"
            raise InputError(f"{port.origin} was built with {name}, which git did not track", hint)
        return read_blob(repository.folder / present[name])

    for name in record.private:
        kind, data = private(name)
        files[present[name]] = File(kind, sha256 := sha256_of(data), disguised(sha256))
        (store / sha256).write_bytes(data)
    for own, name in record.own_untracked.items():
        if is_plain(own) and (target := inside(port.folder, own)) and (name in present or not own.startswith("tests/")):
            target.parent.mkdir(parents=True, exist_ok=True)
            remove_tree(target)
            write_blob(target, *private(name))
    return Frozen(dict(sorted(files.items())), record, edits, store)


def read_blob(path: Path) -> Blob:
    if path.is_symlink():
        return "link", os.readlink(bytes(path))
    return "program" if path.stat().st_mode & 0o100 else "file", path.read_bytes()


def _committed(record: CheckoutRecord, top: Repository) -> Iterator[tuple[str, Blob]]:
    parts = [("", top, record.commit)]
    for each in (each for each in record.submodules if not each.fetched):
        if not (found := _submodule(each, top)):
            hint = "run `git submodule update --init --recursive`, and `git fetch` in the submodule"
            raise InputError(f"the submodule {each.path} is not checked out, or lacks the commit {each.commit}", hint)
        parts.append((f"{each.path}/", found, each.commit))
    left_out, crlf, large = {*record.absent, *record.filtered}, set(record.crlf), set(record.large)
    for path, repository, commit in parts:
        tree = {path + name: each for name, each in tree_of(repository, commit).items()} if commit else {}
        names = [
            name
            for name in tree
            if is_plain(name)
            and is_source(name)
            and not (left_out and left_out & {printable(str(step)) for step in (name, *Path(name).parents)})
        ]
        for name, data in zip(names, repository.blobs([tree[name].blob for name in names]), strict=True):
            if printable(name) in large:
                data = _large_file(repository, name.removeprefix(path), lfs_object(data) or "")
            yield name, (tree[name].kind, with_crlf(data) if printable(name) in crlf else data)


def _large_file(repository: Repository, name: str, sha256: str) -> bytes:
    common = repository.folder / (repository.value("rev-parse", "--git-common-dir") or "")
    for path in (inside(repository.folder, name), inside(common, f"lfs/objects/{sha256[:2]}/{sha256[2:4]}/{sha256}")):
        if path and path.is_file() and sha256_of(data := path.read_bytes()) == sha256:
            return data
    raise InputError(f"this clone lacks the content that {name} had", "run `git lfs fetch` for the recorded commit")
