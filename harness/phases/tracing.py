"""Has a job note which of its steps reads and writes which file. The notes say what an edit makes stale."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.jail.guest import GUEST_MOUNT
from harness.jail.jail import Jail, Resolved
from harness.jail.jobs import Log, run_for_lines
from harness.jail.own_compiler import compiler_root
from harness.recipe.places import BASE_ENV
from harness.store.files import digest, tree_digest

LOG = "log"
SCRIPT = "0" * 16  # the step of whatever neither make nor ninja has started
_LIBRARY, _NOTES = "/opt/tracer", "/port/trace"
_COMPILE = f"gcc -O2 -D_GNU_SOURCE -Wall -Wextra -Werror -shared -fPIC -o {_LIBRARY}/libtracer.so tracer.c"


class Trace(NamedTuple):
    library: Path
    notes: Path  # a folder with the file `LOG`


def tracer_library(jail: Jail, root: Resolved, log: Log) -> Path:
    """Made in the build's own root, if that has a compiler."""
    jail = jail.for_port(jail.pins)  # what this needs is no input of the port

    def make(folder: Path) -> None:
        compiles = {"gcc", "libc6-dev"} <= {package.name for package in root.everything}
        job = Job(
            root=jail.root(root, log) if compiles else compiler_root(jail, log),
            argv=("sh", "-ec", _COMPILE),
            cwd=f"{GUEST_MOUNT.target}/tracer",
            env=BASE_ENV,
            mounts=(GUEST_MOUNT, Mount(folder, _LIBRARY, writable=True)),
            limits=Limits(seconds=600),
        )
        ended, lines = run_for_lines(jail.engine, job)
        if not ended.ok:
            raise HostError("\n".join(("the library that follows a build does not compile:", *lines[-10:])))

    key = digest([jail.base.record.key, jail.identity, _COMPILE, tree_digest(GUEST_MOUNT.source / "tracer")])
    return jail.cache.obtain("vk-layers", key, make)


def with_trace(job: Job, trace: Trace) -> Job:
    env = {
        "LD_PRELOAD": f"{job.env.get('LD_PRELOAD', '')} {_LIBRARY}/libtracer.so".strip(),
        "HARNESS_STEP": SCRIPT,
        "ASAN_OPTIONS": f"verify_asan_link_order=0:{job.env.get('ASAN_OPTIONS', '')}".rstrip(":"),
        "CCACHE_NOINODECACHE": "1",  # or ccache opens a header for only the first of the files that include it
    }
    mounts = (Mount(trace.library, _LIBRARY), Mount(trace.notes, _NOTES, writable=True))
    return replace(job, env=job.env | env, mounts=(*job.mounts, *mounts))
