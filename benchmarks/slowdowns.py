"""`diff` on an unchanged port whose machine gets busy at random, and on the same port with planted slowdowns."""

import itertools
import random
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measure import Figure, harness, write
from harness import RunRecord, Workspace

UNCHANGED, PLANTED, TIMES_SLOWER = 20, 5, 8
WORK = {"a": 1, "b": 2, "c": 4, "d": 8, "e": 10, "f": 12, "g": 16}  # in millions of turns of a loop
BUILD = 30
SPIN = """awk "BEGIN { for (i = 0; i < $1 * 1e6; i++) sum += i }"\n"""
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


def _build(tree: Path, build: int, work: dict[str, int]) -> str:
    files = {"recipe.yaml": RECIPE.format(build=build), "files/spin": SPIN}
    write(tree / "recipes/demo/timed", files | {f"tests/{name}": str(turns) for name, turns in work.items()})
    return str(harness(tree, "build", "demo/timed", "--force")["id"])


def _looks_slower(old: RunRecord, new: RunRecord) -> bool:
    """By the times alone: a test takes three times as long, and a second more."""
    pairs = zip(old.ports[0].tests, new.ports[0].tests, strict=True)
    return any(now.seconds >= max(3 * was.seconds, was.seconds + 1) for was, now in pairs)


def run(folder: Path) -> Iterator[Figure]:
    slowed = WORK | {"e": WORK["e"] * TIMES_SLOWER}
    with noise():
        same = [_build(folder, BUILD, WORK) for _ in range(UNCHANGED)]
        planted = [_build(folder, BUILD * TIMES_SLOWER, slowed) for _ in range(PLANTED)]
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
