"""Plants 500 faults in ncnn's shaders, and counts those that its default run and its full run catch."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import NCNN, TOP, Figure, copy_port, edit_in_shell, harness

SEED = 2028  # no test was written, and none was kept, for the faults of this seed
STRIDE = "convolution1d_packed.comp"


def _score(name: str, target: float, folder: Path, origin: str, *words: str) -> Figure:
    words = ("mutate", origin, "--faults=500", f"--seed={SEED}", "--time=86400", f"--logs={folder}", *words)
    found = harness(TOP, *words)["mutation"]
    fates = Counter(fault["fate"] for fault in found["faults"])
    detail = ", ".join(f"{count} {fate}" for fate, count in fates.most_common())
    return Figure(
        f"{name}, percent", 100 * fates["caught"] / fates.total(), target, False, f"{found['tests']} tests: {detail}"
    )


def run(folder: Path) -> Iterator[Figure]:
    yield _score("faults in ncnn that the default run catches", 85, folder, NCNN, "--driver=lavapipe")
    both = ("--driver=lavapipe", "--driver=lavapipe-next")  # only the second runs cooperative matrices
    yield _score("faults in ncnn that --full catches", 95, folder, NCNN, "--full", *both)
    yield _score("faults in math/kernels that the default run catches", 85, folder, "math/kernels")

    tree = copy_port(NCNN, folder / "stride")
    edit_in_shell(tree, f"sed -i 's/gx2 \\* stride_w;/gx2 * max(stride_w - 1, 1);/' src/layer/vulkan/shader/{STRIDE}")
    (port,) = harness(tree, "build", NCNN, "--driver=lavapipe", "-klayers/Convolution1D.", codes=(0, 1))["ports"]
    failed = [test["name"] for test in port["tests"] if test["status"] == "Fail" and STRIDE in test["message"]]
    yield Figure("default tests that catch a stride which is one too small", len(failed), 1, False, " ".join(failed))
