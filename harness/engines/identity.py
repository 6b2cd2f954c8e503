"""The user and the host name that a job sees, the same under every engine."""

from harness.engines.protocol import Mount
from harness.store.cache import Cache

HOSTNAME = "harness"


def identity_mounts(cache: Cache, uid: int, gid: int) -> tuple[Mount, ...]:
    files = {
        "passwd": f"builder:x:{uid}:{gid}:builder:/tmp:/bin/sh\nroot:x:0:0:root:/root:/bin/sh\n",
        "group": f"builder:x:{gid}:\nroot:x:0:\n",
    }
    folder = cache.obtain("identities", f"{uid}-{gid}", lambda f: [(f / n).write_text(t) for n, t in files.items()])
    return tuple(Mount(folder / name, f"/etc/{name}") for name in files)
