"""How a checkout's files differ from its commit, and those edits as a patch."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness.errors import HostError, InputError
from harness.recipe.git import Repository, run_git
from harness.sources.checkout.contents import Content, take_contents
from harness.sources.checkout.listing import KINDS, Kind, Listing, Part, is_plain, is_source

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"
Blob = tuple[Kind, bytes]


class Committed(NamedTuple):
    kind: Kind
    blob: str


@dataclass
class Edits:
    commits: dict[str, str | None] = field(default_factory=dict)  # by the path of each part
    old: dict[str, Blob] = field(default_factory=dict)  # of the edited files, those that the commit has
    edited: list[str] = field(default_factory=list)
    filtered: list[str] = field(default_factory=list)
    large: list[str] = field(default_factory=list)
    crlf: list[str] = field(default_factory=list)


def tree_of(repository: Repository, commit: str) -> dict[str, Committed]:
    """Its files below the repository's folder, without those of submodules."""
    files = {}
    for entry in repository.names("ls-tree", "-r", "-z", "--end-of-options", commit):
        facts, _, name = entry.partition("\t")
        mode, _, blob = facts.split()
        if not is_plain(name):
            raise InputError(f"{repository.top}: {commit} has the path {name!a}, which no checkout may hold")
        if mode in KINDS:
            files[name] = Committed(KINDS[mode], blob)
    return files


def find_edits(listing: Listing, contents: Mapping[str, Content], read: Callable[[str], bytes]) -> Edits:
    edits = Edits()
    for part, own in _by_part(listing, (name for name in contents if listing.files[name].tracked)):
        edits.commits[part.path], tree = _head(part)
        now = {name: (listing.files[name].kind, contents[name].blob) for name in own}
        gone = (name for name in tree.keys() - own - listing.absent if is_source(name))
        if differing := sorted([*(name for name in own if tree.get(name) != now[name]), *gone]):
            was = [name for name in differing if name in tree]
            blobs = part.repository.blobs([tree[name].blob for name in was])
            old = {name: (tree[name].kind, blob) for name, blob in zip(was, blobs, strict=True)}
            filters = _filters(part, (name for name in differing if name in own))
            for name in differing:
                same_kind = name in own and name in old and old[name][0] == now[name][0]
                if same_kind and lfs_object(old[name][1]) == contents[name].sha256:
                    edits.large.append(name)
                elif filters.get(name, "lfs") != "lfs":
                    edits.filtered.append(name)
                elif same_kind and with_crlf(old[name][1]) == read(name):
                    edits.crlf.append(name)
                elif name in own and name in listing.hidden:
                    edits.filtered.append(name)
                else:
                    edits.edited.append(name)
                    edits.old |= {name: old[name]} if name in old else {}
    return edits


def concealed(listing: Listing, names: Iterable[str]) -> set[str]:
    """Of these tracked files, those whose content `git diff` would not show, and which no commit may ever hold."""
    found = set[str]()
    for part, own in _by_part(listing, names):
        filters = _filters(part, own) if own else {}
        if suspects := [name for name in own if name in listing.hidden or filters.get(name, "lfs") != "lfs"]:
            files, (_, tree) = {name: listing.files[name] for name in suspects}, _head(part)
            algorithms = dict.fromkeys(suspects, part.settings.get("extensions.objectformat", "sha1"))
            contents = take_contents(listing.parts[0].repository.folder, files, algorithms, None)
            found |= {name for name, each in contents.items() if name not in tree or tree[name].blob != each.blob}
    return found


def _by_part(listing: Listing, names: Iterable[str]) -> Iterator[tuple[Part, set[str]]]:
    pending = set(names)
    for part in reversed(listing.parts):  # a submodule takes its files before the part that holds it
        own = {name for name in pending if name.startswith(part.path)}
        pending -= own
        yield part, own


def _head(part: Part) -> tuple[str | None, dict[str, Committed]]:
    commit = part.repository.value("rev-parse", "--verify", "--quiet", "HEAD")
    files = tree_of(part.repository, commit) if commit else {}
    return commit, {part.path + name: each for name, each in files.items()}


def _filters(part: Part, names: Iterable[str]) -> dict[str, str]:
    given = b"".join(os.fsencode(name.removeprefix(part.path)) + b"\0" for name in names)
    said = part.repository.names("check-attr", "-z", "--stdin", "filter", given=given)
    pairs = zip(said[::3], said[2::3], strict=True)
    return {part.path + name: value for name, value in pairs if value not in ("unspecified", "unset", "set")}


def lfs_object(blob: bytes) -> str | None:
    """The hash of the content, if this is a pointer of Git LFS."""
    return blob.partition(b"\noid sha256:")[2][:64].decode("latin-1") if blob.startswith(LFS_POINTER) else None


def with_crlf(blob: bytes) -> bytes:
    return blob.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_blob(path: Path | str, kind: Kind, data: bytes) -> None:
    """Nothing may lie there yet."""
    if kind == "link":
        os.symlink(os.fsdecode(data), path)
        return
    with open(path, "xb") as file:
        file.write(data)
        os.fchmod(file.fileno(), 0o755 if kind == "program" else 0o644)


def write_blobs(folder: Path, blobs: Iterable[tuple[str, Blob]]) -> None:
    """Into a new folder. Links come last, so that nothing is written through one."""
    links, made = [], set()
    folder.mkdir()
    for name, (kind, data) in blobs:
        if (parent := name.rpartition("/")[0]) not in made:
            made.add(parent)
            (folder / parent).mkdir(parents=True, exist_ok=True)
        if kind == "link":
            links.append((name, data))
        else:
            write_blob(f"{folder}/{name}", kind, data)
    for name, data in links:
        write_blob(folder / name, "link", data)


def plain_git(folder: Path, *words: str, given: bytes = b"") -> tuple[int, bytes, str]:
    """With no repository and no settings, so that no attribute finds a program, and all users get the same bytes."""
    alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}
    done = run_git(folder, "-c", f"core.attributesFile={os.devnull}", *words, given=given, **alone)
    return done.returncode, done.stdout, done.stderr.decode(errors="replace").strip()


def patch_of(old: Mapping[str, Blob], new: Mapping[str, Blob]) -> bytes:
    """For `git apply`."""
    if not old and not new:
        return b""
    with tempfile.TemporaryDirectory() as folder:
        write_blobs(Path(folder, "a"), old.items())
        write_blobs(Path(folder, "b"), new.items())
        words = ("diff", "--no-index", "--binary", "--no-renames", "--no-prefix", "a", "b")
        code, patch, said = plain_git(Path(folder), *words)
    if code > 1 or (code and not patch):
        raise HostError(f"git cannot write the checkout's edits as a patch: {said}")
    return patch
