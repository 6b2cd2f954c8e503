"""Compilers and batches in real containers take their jobs from one pool."""

import itertools
import time

from harness.guest.protocol.tests import Plan
from harness.guest.runner.turns import Turns
from harness.store.trace import TRACE, read_trace
from tests.support.tree import STAGE_OUT, TOOLS

# Each process notes when it runs, and goes on once $MEET of its kind have begun.
MEETING = """#!/bin/sh
date +'%s.%N 1' >> out
mktemp began.XXXXXX > /dev/null
for _ in $(seq 1200); do [ "$(ls began.* | wc -l)" -lt "$MEET" ] || { met=1; break; }; sleep 0.05; done
date +'%s.%N -1' >> out
[ "$met" ] && exec "$@"
"""
COMPILES = ".PHONY: all\nall: {}\n%.s:\n\tcc -wrapper sh,meeting -S -x c /dev/null -o $@\n"


def most_at_once(edges):
    now = most = 0
    for _, change in sorted(edges):
        most = max(most, now := now + change)
    return most


def compiling(tree, name, files, meet):
    makefile = COMPILES.format(" ".join(f"{number}.s" for number in range(files)))
    sources = {"src/Makefile": makefile, "src/meeting": MEETING}
    tree.add(f"demo/{name}", "uses: make", TOOLS, f"env: {{MEET: {meet}}}", STAGE_OUT, files=sources)


def test_a_build_widens_past_its_share_and_all_stay_within_the_pool(tree):
    compiling(tree, "wide", 9, meet=3)
    compiling(tree, "other", 6, meet=1)
    result = tree.build("--all", "-j3")
    lines = "".join(result.installed(f"share/{name}/out", f"demo/{name}") for name in ("wide", "other")).splitlines()
    assert most_at_once((float(at), int(change)) for at, change in map(str.split, lines)) == 3
    steps = [span for span in read_trace(result.folder / TRACE).spans if span.kind == "step"]
    assert {span.name for span in steps if span.port == "demo/other"} == {f"{number}.s" for number in range(6)}


def test_compiler_calls_that_are_killed_do_not_keep_their_jobs(tree):
    makefile = (
        "out:\n\t-setsid -w cc -wrapper sh,die -S -x c /dev/null\n\t-setsid -w cc -wrapper sh,die -S -x c /dev/null\n"
    )
    files = {"src/Makefile": makefile + "\tcc -S -x c /dev/null -o out\n", "src/die": "kill -9 0\n"}
    tree.add("demo/a", "uses: make", TOOLS, "build: {silence: 60}", STAGE_OUT, files=files)
    result = tree.build("demo/a", "-j2", "--no-ccache")
    assert [span.name for span in read_trace(result.folder / TRACE).spans if span.kind == "step"] == ["out"]


def test_batches_widen_when_another_suite_ends(tree):
    suites = """
    tests:
      - {name: wide, vulkan: none, list: seq 6, script: 'cd /tmp; sh $TESTSDIR/meeting true', env: {MEET: 3}}
      - {name: other, vulkan: none, list: seq 4, script: 'true'}
    """
    tree.add("demo/a", suites, files={"tests/meeting": MEETING})
    result = tree.build("demo/a", "-j3")
    batches = [span for span in read_trace(result.folder / TRACE).spans if span.kind == "batch"]
    assert sorted(span.name for span in batches) == [
        *(f"other: {number}" for number in range(1, 5)),
        *(f"wide: {number}" for number in range(1, 7)),
    ]
    assert {test["status"] for test in result.port()["tests"]} == {"Pass"}


def test_batches_that_have_no_grant_do_not_run_at_once(tmp_path):
    (granted := tmp_path / "granted").write_bytes(b"")
    plan = Plan(action="run", suite="s", runner="", cwd="", env={}, timeout=1, artifacts="", jobs=8, turns=str(granted))
    edges, order = [], itertools.count()

    def work(number):
        edges.append((next(order), 1))
        time.sleep(0.02)
        edges.append((next(order), -1))

    Turns(plan).side_by_side(range(5), work)
    assert (len(edges), most_at_once(edges)) == (10, 1)
