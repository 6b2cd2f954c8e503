"""Runs the job that its argument describes. Its text is given to `python -c`, so it runs in the project's image too."""

import json
import os
import sys
from pathlib import Path

from harness.engines.choose import open_engine
from harness.engines.protocol import Job, Limits, Mount, Root
from harness.store.cache import Cache

asked = json.loads(sys.argv[1])
exec(asked["first"])
cache = Cache.default()
engine = open_engine(asked["engine"], cache)
root = engine.import_base(asked["key"], Path(asked["tarball"])) if engine.name != "none" else Root("none", ())
if engine.name == "bwrap":  # a root with a layer is mounted in another way
    key = f"{root.key}-empty"
    root = engine.find_layer(root, key) or engine.make_layer(key, Job(root=root, argv=("true",)), print)
installed = [Mount(Path(asked["prefix"]), "/usr/local")] if asked["prefix"] else []
with cache.scratch() as work:
    job = Job(
        root=root,
        argv=("sh", "-c", asked["script"]),
        cwd="/construction/demo/work",
        env={"PATH": "/usr/bin:/bin"},
        mounts=(Mount(Path(asked["work"] or work), "/construction/demo/work", writable=True), *installed),
        own_sockets=asked["own_sockets"],
        limits=Limits(**{"seconds": 120, **asked["limits"]}),
    )
    if asked["interact"]:
        if os.isatty(0):
            print(f"outside {os.fstat(0).st_dev}:{os.fstat(0).st_ino}", flush=True)
        sys.exit(engine.interact(job))
    said = bytearray()
    ended = engine.run(job, said.extend)
print(json.dumps({"code": ended.code, "limit": ended.limit, "output": said.decode(), "off": engine.guarantees_off}))
