"""`harness run` on two wgpu scripts, from an empty cache: the first verdict, and the overhead afterwards."""

import json
import os
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measure import HARNESS, TOP, Figure, call, timed

SCRIPT = '''import sys
import numpy as np
import wgpu
from wgpu.utils.compute import compute_with_buffers

CODE = """@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) i: vec3<u32>) { b[i.x] = 2.0 * a[i.x]; }"""
a = np.arange(8, dtype=np.float32)
if sys.argv[1] == "fallback" and wgpu.gpu.request_adapter_sync().info["adapter_type"] == "CPU":
    b = 2 * a
else:
    b = np.frombuffer(compute_with_buffers({0: a}, {1: a.nbytes}, CODE, n=8)[1], np.float32)
assert (b == 2 * a).all()
'''


def run(folder: Path) -> Iterator[Figure]:
    call(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        folder / "wgpu",
        "wgpu",
        "rendercanvas",
    )
    (folder / "script.py").write_text(SCRIPT)
    env = os.environ | {"HARNESS_CACHE": str(folder / "cache"), "PYTHONPATH": f"{TOP}:{folder / 'wgpu'}"}
    script = (sys.executable, "script.py")

    def watch(way: str, expected: str, *flags: str) -> None:
        said = call(*HARNESS, "run", "--json", *flags, "--", *script, way, codes=(0, 1), cwd=folder, env=env)
        assert {test["status"] for test in json.loads(said)["ports"][0]["tests"]} == {expected}, said

    yield Figure("first run, s", timed(lambda: watch("driver", "Pass")), 120, True, "an empty cache, both drivers")
    watch("fallback", "NoDispatch", "--offline")
    # The script alone gets the same loader and driver, and no layer.
    shown = call(*HARNESS, "run", "--driver", "lavapipe", "--", "env", "-0", codes=(1,), cwd=folder, env=env)
    given = dict(entry.partition("=")[::2] for entry in shown.split("\0"))
    kept = {
        name: given[name] for name in ("VK_DRIVER_FILES", "LD_LIBRARY_PATH", "MESA_SHADER_CACHE_DIR") if name in given
    }
    ways: tuple[Callable[[], object], ...] = (
        lambda: call(*script, "driver", cwd=folder, env=env | kept),
        lambda: watch("driver", "Pass", "--driver", "lavapipe"),
        lambda: watch("driver", "Pass"),
    )
    # In turns, since the script's own time drifts by as much as the overhead.
    rounds = [[timed(way) for way in ways] for _ in range(15)]
    alone, watched, both = map(statistics.median, zip(*rounds, strict=True))
    yield Figure(
        "overhead of a run, s", watched - alone, 1, True, f"{watched:.2f} s on lavapipe, and {alone:.2f} s alone"
    )
    yield Figure("overhead on both drivers, s", both - 2 * alone, 1, True, f"{both:.2f} s, less twice the script's own")
