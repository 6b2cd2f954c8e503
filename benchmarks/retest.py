"""ncnn's tests on lavapipe, with Mesa's shader cache empty and then warm; and the harness's memory meanwhile."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import HARNESS, NCNN, TOP, Figure, harness, phase_seconds, with_peak_memory
from harness.store.cache import Cache
from harness.store.files import remove_tree


def run(folder: Path) -> Iterator[Figure]:
    words = ("test", NCNN, "--driver=lavapipe", "--logs", folder)
    harness(TOP, *words, "-k", "layers/AbsVal")  # so that the driver's cache is all that differs
    for kept in Cache.default().top.glob("mutable/mesa/misc___ncnn___lavapipe-????????????????"):
        remove_tree(kept)
    printed, peak = with_peak_memory(*HARNESS, "--tree", TOP, *words, "--json")
    records = json.loads(printed), harness(TOP, *words)
    cold, warm = (phase_seconds(record, "test") for record in records)
    suites = zip(*(record["ports"][0]["suites"] for record in records), strict=True)
    detail = ", ".join(f"{one['name']} {one['seconds']:.1f} s and {other['seconds']:.1f} s" for one, other in suites)
    yield Figure("tests on lavapipe, cold over warm", cold / warm, 5, False, f"{cold:.0f} s and {warm:.0f} s: {detail}")
    yield Figure("memory while testing, megabytes", peak, 150, True, "the harness's own process")
