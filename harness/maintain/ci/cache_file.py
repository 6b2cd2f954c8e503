"""The cache as one file, since a CI service's own archive may lose modes, links or the fractions of a second."""

from pathlib import Path

from harness.store import bundle, gc, trash, usage
from harness.store.cache import Cache
from harness.store.files import remove_tree

# Roots hold whiteouts, and are installed again from the cached packages. The others serve only a developer's edits.
_LEFT_OUT = ("roots", "kept-trees", gc.PRECIOUS)
_OF_THIS_MACHINE = ("claims", "folders", "locks", "scratch", trash.FOLDER, usage.FILE)


def restore_cache(file: Path, folder: Path) -> str:
    """Gives a remark. A damaged file costs time, and never the verdict."""
    folder.mkdir(mode=0o700)
    if not file.is_file():
        return "There is no saved cache, so this run starts from nothing."
    try:
        with file.open("rb") as stream:
            bundle.unpack(stream, folder)
    except ValueError as error:
        remove_tree(folder)
        return f"The saved cache is damaged, so this run starts from nothing: {error}"
    return f"Restored the cache from {file.stat().st_size >> 20:,} MiB."


def save_cache(folder: Path, file: Path, limit: int) -> str:
    """Empties the folder into the file. What has been unused the longest is dropped, until the rest is in the limit."""
    cache = Cache(folder)
    for item in list(gc.items(cache)):
        if item.kind in _LEFT_OUT:
            gc.remove(cache, item)
    left = gc.collect(cache, limit)
    for name in _OF_THIS_MACHINE:
        remove_tree(cache.top / name)
    partial = file.with_name(f"{file.name}.partial")
    try:
        with partial.open("wb") as stream:
            bundle.pack(folder, stream)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
        remove_tree(folder)
    dropped = left.before - left.after
    remark = f"; {dropped >> 20:,} MiB of the oldest entries were past its size limit" if dropped else ""
    return f"Saved the cache in {file.stat().st_size >> 20:,} MiB{remark}."
