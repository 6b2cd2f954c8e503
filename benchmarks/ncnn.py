"""ncnn cold, beside bare cmake and ninja in the same root; and again after a patch to one source file."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import (
    HARNESS,
    NCNN,
    Figure,
    bubblewrap,
    copy_port,
    edit_in_shell,
    harness,
    phase_seconds,
    run_job,
    timed,
    with_peak_memory,
)
from harness.engines.protocol import Job, Mount
from harness.maintain.debugging.edited_tree import edited_trees
from harness.recipe import places
from harness.recipe.build_systems import BUILD_SYSTEMS
from harness.recipe.graph import BUILD_KINDS, dependencies
from harness.recipe.tree import load_port
from harness.store.files import remove_tree


def _bare(tree: Path) -> float:
    """With no ccache on the path. The harness's own ccache is then emptied for its cold build."""
    harness(tree, "shell", NCNN, "--phase=patch", "--fresh", "-c", "true")
    port, scripts = load_port(tree, NCNN), BUILD_SYSTEMS["cmake"].scripts
    with bubblewrap() as jail:
        job = Job(
            root=jail.root(jail.resolve(dependencies(port, BUILD_KINDS)), print),
            argv=(
                "sh",
                "-ec",
                f"{scripts['configure']}; set --; {scripts['build']}",
                "sh",
                *port.recipe.configure.args,
            ),
            cwd=places.source_dir(port),
            env=places.environment(port, len(os.sched_getaffinity(0))) | {"PATH": "/usr/bin"},
            mounts=(Mount(edited_trees(jail.cache, port)[0].source.parent, places.work_dir(port), writable=True),),
        )
        remove_tree(jail.cache.mutable("ccache", port.slug))
        return timed(lambda: run_job(jail, job))


def run(folder: Path) -> Iterator[Figure]:
    tree = copy_port(NCNN, folder)
    bare = _bare(tree)
    printed, peak = with_peak_memory(*HARNESS, "--tree", tree, "build", NCNN, "--force", "--no-test", "--json")
    cold = json.loads(printed)
    assert cold["outcome"] == "pass"
    ours = phase_seconds(cold, "configure", "build")
    yield Figure("ncnn's configure and build, over bare", ours / bare, 1.05, True, f"{ours:.0f} s and {bare:.0f} s")
    yield Figure("memory while building, megabytes", peak, 150, True, "the harness's own process")
    edit_in_shell(tree, f"echo 'int changed_{time.time_ns()};' >> src/layer/relu.cpp")
    again = harness(tree, "build", NCNN, "--no-test")
    slow = ", ".join(f"{p['name']} {p['seconds']:.1f}" for p in again["ports"][0]["phases"] if p["seconds"] > 0.5)
    detail = f"{cold['seconds']:.0f} s and {again['seconds']:.1f} s: {slow}"
    yield Figure("ncnn cold, over after a patch", cold["seconds"] / again["seconds"], 10, False, detail)
