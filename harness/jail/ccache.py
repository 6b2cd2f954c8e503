"""ccache, set up so that a hit gives the bytes that the compiler would."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Job, Mount
from harness.recipe import places
from harness.store.cache import Cache
from harness.store.files import digest, walk

MAX_SIZE = "2G"
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".def")
_DESCRIPTIONS = ("CMakeLists.txt", "meson.build")  # these two ask the compiler for all headers that it reads
_BUILD_FILES = (*_DESCRIPTIONS, ".cmake", "akefile", ".mk", ".am", ".in", ".py", ".sh")
_CODE = (*_HEADERS, ".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".s", ".S")
_MOST_BYTES = 1 << 22
_UNSEEN_INCBIN = re.compile(rb'\.incbin(?! ?\\*")')  # ccache knows it only right before its quoted name


def with_ccache(job: Job, cache: Cache, owner: str, root: object, *sources: Path) -> Job:
    """Each `owner` has its own cache. `root` is anything that changes with the tools and the system's headers."""
    listings = [list(walk(source)) for source in sources]
    entries = [entry for listing in listings for _, entry in listing]
    # No compiler lists a file that the assembler takes in, as is common for SPIR-V, nor with -MMD an -isystem header.
    rules = chain(map(os.fsencode, job.env.values()), _texts(entries, _BUILD_FILES))
    doubtful = [text for text in rules if b"incbin" in text or b"-MMD" in text]
    doubtful += [text for text in _texts(entries, _CODE) if b"incbin" in text]
    if any(map(_UNSEEN_INCBIN.search, doubtful)):
        return job
    # With the compiler's own list of what it has read, a miss costs no run of the preprocessor.
    trusts_lists = not doubtful and any(entry.name in _DESCRIPTIONS for entry in entries)
    # ccache checks the headers that were read, and so misses a new one that hides another further down the path.
    headers = [[ascii(name) for name, _ in listing if name.endswith(_HEADERS)] for listing in listings]
    env = {name: value for name, value in job.env.items() if name != "CCACHE_DISABLE"} | {
        "CCACHE_DIR": places.CCACHE,
        "CCACHE_TEMPDIR": "/tmp/ccache",
        "CCACHE_MAXSIZE": MAX_SIZE,
        "CCACHE_COMPILERCHECK": f"string:{digest([root, headers])}" + ("" if trusts_lists else "-preprocessed"),
        **({"CCACHE_DEPEND": "1"} if trusts_lists else {}),
    }
    mount = Mount(cache.mutable("ccache", owner), places.CCACHE, writable=True)
    return replace(job, env=env, mounts=(*job.mounts, mount))


def _texts(entries: Iterable[os.DirEntry[str]], endings: tuple[str, ...]) -> Iterator[bytes]:
    for entry in entries:
        if entry.name.endswith(endings) and entry.is_file(follow_symlinks=False):
            with suppress(PermissionError), open(entry, "rb", buffering=0) as file:
                yield file.read(min(entry.stat().st_size, _MOST_BYTES))
