"""From one edited .cpp file in a checkout of ncnn's source to the first test result.

`python -m benchmarks.edit FOLDER` measures in such a checkout that exists, and puts the file back.
"""

import json
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import HARNESS, NCNN, Figure, call, copy_port, harness
from harness.maintain.debugging.edited_tree import edited_trees
from harness.recipe.tree import load_port
from harness.store.cache import Cache

EDITED = "src/layer/vulkan/absval_vulkan.cpp"
RECIPE = """name: ncnn
uses: cmake
depends:
  build: [g++, python3-dev]
  lib: [libvulkan-dev]
configure:
  args: [-DNCNN_VULKAN=ON, -DNCNN_PYTHON=ON, -DNCNN_VERSION=20261020, -DNCNN_RUNTIME_CPU=OFF, -DNCNN_AVX=OFF,
    -DNCNN_SIMPLEVK=OFF, -DNCNN_BUILD_BENCHMARK=OFF, -DNCNN_BUILD_EXAMPLES=OFF, -DNCNN_BUILD_TOOLS=OFF,
    -DNCNN_SHARED_LIB=ON, -DCMAKE_LINK_DEPENDS_NO_SHARED=ON]
tests:
  - name: python
    runner: pytest
    vulkan: required
    depends: [python3-numpy, python3-portalocker, python3-requests, python3-setuptools, python3-tqdm]
    workdir: python
    args: [tests]
    env: {PYTHONPATH: $WRKSRC/python}
    cpu: ["*"]
"""


def _first_result(checkout: Path) -> tuple[float, str]:
    """From the command's start to the line that the terminal shows, and the phases that took that time."""
    started, seconds = time.perf_counter(), None
    words = [*HARNESS, "--tree", str(checkout), "build", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        if any("first result" in line or "first failure" in line for line in process.stderr):
            seconds = time.perf_counter() - started
            process.send_signal(signal.SIGINT)
        port = json.loads(process.communicate()[0])["ports"][0]
    if seconds is None or not port["incremental"]:
        sys.exit(f"no result of an incremental build: {port['reason']}; {port['failure']}")
    slow = (f"{p['name']} {p['seconds']:.1f}" for p in port["phases"] if p["seconds"] > 0.3 and p["name"] != "test")
    return seconds, f"{', '.join(slow)} ({port['reason']})"


def measure(checkout: Path) -> Figure:
    """Each edit is one that ccache has never seen."""
    harness(checkout, "test", "-k", "test_allocator")  # so that the tree, the roots and the layers are there
    path, rounds = checkout / EDITED, []
    original = path.read_bytes()
    try:
        for _ in range(3):
            path.write_bytes(original + f"long edited = {time.time_ns()};\n".encode())
            rounds.append(_first_result(checkout))
    finally:
        path.write_bytes(original)
    seconds, detail = statistics.median_low(rounds)
    each = ", ".join(f"{seconds:.1f}" for seconds, _ in rounds)
    return Figure("seconds from an edit to ncnn's first test result", seconds, 30, True, f"of {each}; {detail}")


def run(folder: Path) -> Iterator[Figure]:
    tree, checkout = copy_port(NCNN, folder / "ports"), folder / "ncnn"
    harness(tree, "shell", NCNN, "--phase=extract", "--fresh", "-c", "true")
    shutil.copytree(edited_trees(Cache.default(), load_port(tree, NCNN))[0].source, checkout, symlinks=True)
    (checkout / "harness.yaml").write_text(RECIPE)
    for words in (("init",), ("add", "--all", "--force"), ("commit", "--message=ncnn")):
        call("git", "-c", "user.name=A", "-c", "user.email=a@example.org", *words, cwd=checkout)
    yield measure(checkout)


if __name__ == "__main__":
    print(measure(Path(sys.argv[1])))
