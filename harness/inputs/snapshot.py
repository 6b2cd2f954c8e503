"""The snapshot: a private copy of all that a run reads of a port. It is hashed, built and tested in the tree's place.

Git keeps no times, no umask and no empty folders, so a snapshot has no trace of them either.
"""

import functools
import os
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from harness.inputs.checkout import Entry, sift, with_submodules
from harness.inputs.own_files import build_entries, test_entries
from harness.recipe.distinfo import format_distinfo
from harness.recipe.patches import patch_files, read_patch
from harness.recipe.port import Port
from harness.sources.checkout.listing import Listing, list_checkout
from harness.sources.checkout.take import freeze_checkout
from harness.sources.kinds.path import local_path
from harness.store.cache import Cache
from harness.store.files import copy_file, walk, write_atomic


def freeze(port: Port, tree: Path, cache: Cache | None = None) -> Port:
    """The port in a tree of its own, where no later edit reaches it. With a cache, a checkout's files lie there."""
    frozen = replace(port, tree=tree, snapshot_of=port.home)
    plist = [Entry("pkg-plist", path.resolve())] if (path := port.folder / "pkg-plist").is_file() else []
    # Where the tests are a part of the source, the build must see their links as links.
    entries = {entry.name: entry for entry in (*test_entries(port), *build_entries(port), *plist)}
    listing = _listing(port, cache)
    sifted = sift(port, entries.values(), listing)
    _lay_out(port, frozen, sifted.entries, _copy)
    # These two were parsed before, and what was parsed is what counts.
    frozen.recipe_file.write_text(port.text, encoding="utf-8")
    if distinfo := format_distinfo(port.distinfo):
        (frozen.folder / "distinfo").write_text(distinfo, encoding="utf-8")
    for path in patch_files(port):
        _copy(path, frozen.patch_folder / path.name)
    if port.checkout:
        checkout = freeze_checkout(port, listing, sifted.untracked, frozen.checkout_folder, cache)
        frozen = with_submodules(frozen, checkout.record)
    _settle(frozen)
    return frozen


def _listing(port: Port, cache: Cache | None) -> Listing | None:
    if port.snapshot_of or not port.checkout:
        return None
    # A CI system may keep only what lies in the checkout.
    if cache and cache.top.is_relative_to(port.checkout) and not (cache.top / ".gitignore").exists():
        write_atomic(cache.top / ".gitignore", b"*\n")
    return list_checkout(port.checkout)


def build_files(frozen: Port, tree: Path) -> Port:
    """The part of a snapshot that recipe code sees in a build, and that its package holds."""
    part = replace(frozen, tree=tree)
    _lay_out(frozen, part, build_entries(frozen), os.link)
    for path in patch_files(frozen):
        (part.patch_folder / path.name).write_bytes(read_patch(path))
    _settle(part)
    return part


def _copy(source: Path, target: Path | str) -> None:
    copy_file(source, target)
    os.chmod(target, _plain(os.stat(source).st_mode))


def _plain(mode: int) -> int:
    return 0o755 if stat.S_ISDIR(mode) or mode & stat.S_IXUSR else 0o644


def _lay_out(port: Port, copy: Port, entries: Iterable[Entry], place: Callable[[Path, str], None]) -> None:
    """Paths are plain text here, since pathlib would take most of the time."""
    copy.folder.mkdir(parents=True)
    copy.patch_folder.mkdir(parents=True)
    top, links, placed = str(copy.folder), [], set()
    make_parent = functools.cache(functools.partial(os.makedirs, exist_ok=True))
    for name, path in entries:
        target = os.path.normpath(f"{top}/{name}")
        if os.path.islink(path):
            links.append((target, os.readlink(path)))  # made last, so that nothing is written through one
        elif target not in placed and os.path.isfile(path) and not os.path.isdir(target):  # two sources may overlap
            make_parent(os.path.dirname(target))
            place(path, target)
            placed.add(target)
    for source in port.recipe.source:
        if source.path and local_path(port, source).is_dir():
            (copy.folder / source.path).mkdir(parents=True, exist_ok=True)
    for target, _ in links:
        make_parent(os.path.dirname(target))
    for target, points_at in links:
        if not os.path.lexists(target):
            os.symlink(points_at, target)


def _settle(port: Port) -> None:
    tops, times = (port.folder, port.patch_folder), (port.epoch, port.epoch)
    above = (str(path) for top in tops for path in (top, *top.parents[:2]))
    for path in (*above, *(entry.path for top in tops for _, entry in walk(top))):
        mode = os.lstat(path).st_mode
        if not stat.S_ISLNK(mode) and stat.S_IMODE(mode) != _plain(mode):
            os.chmod(path, _plain(mode))
        os.utime(path, times, follow_symlinks=False)
