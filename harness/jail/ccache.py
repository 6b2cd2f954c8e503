"""ccache, set up so that a hit gives the bytes that the compiler would."""

from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Job, Mount
from harness.recipe import places
from harness.store.cache import Cache
from harness.store.files import digest, walk

MAX_SIZE = "2G"
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".def")


def with_ccache(job: Job, cache: Cache, owner: str, root: object, *sources: Path) -> Job:
    """Each `owner` has its own cache. `root` is anything that changes with the tools and the system's headers."""
    # ccache checks the headers that were read, and so misses a new one that hides another further down the path.
    headers = [[ascii(name) for name, _ in walk(source) if name.endswith(_HEADERS)] for source in sources]
    env = {name: value for name, value in job.env.items() if name != "CCACHE_DISABLE"} | {
        "CCACHE_DIR": places.CCACHE,
        "CCACHE_TEMPDIR": "/tmp/ccache",
        "CCACHE_MAXSIZE": MAX_SIZE,
        "CCACHE_COMPILERCHECK": f"string:{digest([root, headers])}",
        "CCACHE_DEPEND": "1",  # a miss then costs no run of the preprocessor
    }
    mount = Mount(cache.mutable("ccache", owner), places.CCACHE, writable=True)
    return replace(job, env=env, mounts=(*job.mounts, mount))
