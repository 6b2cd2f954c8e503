"""ncnn's SPIR-V phase, cold, beside a glslangValidator process for each module; and after one shader changes."""

import os
import re
import shlex
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import (
    NCNN,
    Figure,
    bubblewrap,
    copy_port,
    edit_in_shell,
    harness,
    phase_seconds,
    run_job,
    timed,
)
from harness.engines.protocol import Job, Mount
from harness.maintain.debugging.edited_tree import edited_trees
from harness.recipe.places import BASE_ENV
from harness.recipe.tree import load_port
from harness.spirv.tasks import expand

SAMPLE = 7  # the peer compiles every seventh module, and its time is scaled: the processes are independent


def _peer(tree: Path, folder: Path) -> float:
    harness(tree, "shell", NCNN, "--phase=spirv", "--fresh", "-c", "true")
    port = load_port(tree, NCNN)
    with bubblewrap() as jail:
        source = edited_trees(jail.cache, port)[0].source
        tasks, commands = expand(port.recipe.spirv, source).tasks, []
        for number, task in enumerate(tasks[::SAMPLE]):
            preamble = "#extension GL_GOOGLE_include_directive : require\n" + (source / task.preamble).read_text()
            (folder / f"{number}.comp").write_text(
                (source / task.source).read_text().replace("#version 450\n", f"#version 450\n{preamble}\n")
            )
            flags = [*(f"-D{name}={value}" for name, value in task.defines.items()), f"-I/mnt/src/{task.include[0]}"]
            commands.append(
                shlex.join(["-V", "--target-env", task.target, *flags, f"{number}.comp", "-o", f"/tmp/{number}.spv"])
            )
        (folder / "commands").write_text("\n".join(commands) + "\n")
        script = f"xargs -P {len(os.sched_getaffinity(0))} -L 1 glslangValidator < commands"
        root, mounts = (
            jail.root(jail.resolve(["glslang-tools"]), print),
            (Mount(source, "/mnt/src"), Mount(folder, "/mnt/peer")),
        )
        job = Job(root=root, argv=("sh", "-ec", script), cwd="/mnt/peer", env=BASE_ENV, mounts=mounts)
        return timed(lambda: run_job(jail, job)) * len(tasks) / len(commands)


def run(folder: Path) -> Iterator[Figure]:
    tree = copy_port(NCNN, folder / "tree")
    (folder / "peer").mkdir()
    theirs = _peer(tree, folder / "peer")
    cold = harness(tree, "build", NCNN, "--until=spirv", "--no-cache")
    ours, modules = phase_seconds(cold, "spirv"), cold["ports"][0]["spirv"]["modules"]
    yield Figure(
        "SPIR-V phase, the peer over ours", theirs / ours, 20, False, f"{theirs:.0f} s and {ours:.1f} s for {modules}"
    )
    edit_in_shell(tree, f"echo '// {time.time()}' >> src/layer/vulkan/shader/relu.comp")
    warm = harness(tree, "build", NCNN, "--until=spirv")
    compiled = re.search(r"(\d+) modules compiled", (tree / "logs/latest" / warm["ports"][0]["log"]).read_text())
    yield Figure(
        "modules compiled after one shader changes", int(compiled[1]), 5, True, f"{phase_seconds(warm, 'spirv'):.1f} s"
    )
