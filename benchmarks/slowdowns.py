"""`diff` on an unchanged port whose machine gets busy at random, and on the same port with planted slowdowns."""

import itertools
import random
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.measure import Figure, harness, phase_seconds, write
from harness import RunRecord, Workspace

UNCHANGED, PLANTED, TIMES_SLOWER = 20, 5, 8
# In seconds on an idle machine, since `diff` ignores a loss of under 1 s for a test and under 5 s for a build.
WORK = {"a": 0.05, "b": 0.1, "c": 0.2, "d": 0.4, "e": 0.5, "f": 0.6, "g": 0.8}
BUILD = 1.5
TRIAL_TURNS = 100_000_000
SPIN = """awk "BEGIN { for (i = 0; i < $1; i++) sum += i }"\n"""
RECIPE = """name: timed
version: 1
build: {{script: 'sh "$FILESDIR/spin" {build}'}}
tests:
  - name: loops
    list: ls "$TESTSDIR"
    script: sh "$FILESDIR/spin" $(cat "$TESTSDIR/$1")
"""


@contextmanager
def noise() -> Iterator[None]:
    """Up to eight busy processes, for one to five seconds at a time, in half of the time."""
    done, chance = threading.Event(), random.Random(0)

    def bursts() -> None:
        while not done.wait(chance.uniform(1, 5)):
            busy = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(chance.randint(1, 8))]
            done.wait(chance.uniform(1, 5))
            for process in busy:
                process.kill()
                process.wait()

    thread = threading.Thread(target=bursts)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _build(tree: Path, turns_a_second: float, build: float, work: dict[str, float]) -> dict[str, Any]:
    files = {"recipe.yaml": RECIPE.format(build=round(build * turns_a_second)), "files/spin": SPIN}
    tests = {f"tests/{name}": str(round(seconds * turns_a_second)) for name, seconds in work.items()}
    write(tree / "recipes/demo/timed", files | tests)
    return harness(tree, "build", "demo/timed", "--force")


def _turns_a_second(tree: Path) -> float:
    return TRIAL_TURNS / phase_seconds(_build(tree, TRIAL_TURNS, 1, {"a": 0}), "build")


def _looks_slower(old: RunRecord, new: RunRecord) -> bool:
    """By the times alone: a test takes three times as long, and a second more."""
    pairs = zip(old.ports[0].tests, new.ports[0].tests, strict=True)
    return any(now.seconds >= max(3 * was.seconds, was.seconds + 1) for was, now in pairs)


def run(folder: Path) -> Iterator[Figure]:
    slowed = WORK | {"e": WORK["e"] * TIMES_SLOWER}
    speed = _turns_a_second(folder / "trial")
    print(f"     {speed / 1e6:.0f} million turns of the loop a second", flush=True)
    with noise():
        same = [_build(folder, speed, BUILD, WORK)["id"] for _ in range(UNCHANGED)]
        planted = [_build(folder, speed, BUILD * TIMES_SLOWER, slowed)["id"] for _ in range(PLANTED)]
    workspace = Workspace(folder)

    def told(old: str, new: str) -> str:
        slow = (found for found in workspace.compare(old, new).findings if found.kind == "slow")
        return "\n".join(line for found in slow for line in (found.summary, *found.details))

    pairs = list(itertools.combinations(same, 2))
    alarms = sum(bool(told(*pair)) for pair in pairs)
    plain = sum(_looks_slower(*map(workspace.record, pair)) for pair in pairs)
    detail = f"{alarms} of {len(pairs)} pairs of runs; by the times alone, {plain}"
    yield Figure("false alarms of a slowdown, share", alarms / len(pairs), 0.01, True, detail)
    said = [told(*pair) for pair in itertools.product(same, planted)]
    for what, words in (("test", "loops/e took"), ("build", "build took")):
        found = sum(words in text for text in said)
        yield Figure(f"a slower {what} is told, share", found / len(said), 0.9, False, f"{found} of {len(said)} pairs")
