"""After any history of edits, failures and interruptions, a run gives what a forced run from an empty cache gives."""

import contextlib
import os
import random
from collections import Counter

import pytest

from harness import Interrupted
from harness.engines.protocol import Exit
from harness.store.files import remove_tree
from tests.support.inprocess import InProcessWorkspace
from tests.support.tree import write

SEEDS = range(int(os.environ.get("HARNESS_TEST_SEEDS", 4)))
STEPS, MOST_STEPS = 25, 100
KINDS = ("cached", "resumed", "reused results", "pass", "fail")  # a history goes on until it has held each
PHASES = ("extract", "patch", "configure", "build", "stage")
# The first value of each works. Every script appends, so a phase that runs twice on one tree shows in the package.
CHOICES = {
    **{phase: ["echo one >> out", "echo two >> out", "echo half >> out; false"] for phase in PHASES},
    "source": ["a\n", "a\nmore\n"],
    "patch file": ["+b", "+c", "-z"],
    "low": ["echo 1", "true; echo 1", "echo 2", "false"],
    "word": ["x", "y"],
    "comment": ["first", "second"],
    "run": ["libx", "liby", "libgone"],
    "plist": ["share/a/out", "share/a/out\nshare/a/absent"],
    "program": ["true", "cp /usr/bin/true $DESTDIR$PREFIX/share/a/true"],
    "test": ["true", "grep -q two out", "grep -q one $ROOT$PREFIX/share/a/out", "false"],
    "baseline": ["", "t,Fail"],
    "compiler": ["1", "2"],
    "option": [False, True],
}


def lay_out(tree, state):
    steps = "".join(f"{phase}: {{post: '{state[phase]}'}}\n" for phase in PHASES if phase not in ("build", "stage"))
    recipe = f"""
comment: {state["comment"]}
env: {{WORD: {state["word"]}}}
options: {{LOUD: {{}}}}
depends: {{build: [cc, demo/low], run: [{state["run"]}]}}
{steps}build: {{script: 'cat x new $ROOT$PREFIX/share/low/out >> out; echo $WORD $OPTION_LOUD >> out; {state["build"]}'}}
stage: {{script: '{state["stage"]}; install -D -m 644 out $DESTDIR$PREFIX/share/a/out; {state["program"]}'}}
tests: [{{name: t, script: 'sh $TESTSDIR/t'}}]
"""
    plist = state["plist"] + ("\nshare/a/true" if state["program"] != "true" else "")
    files = {"src/out": "a\n", "src/x": state["source"], "tests/t": state["test"], "pkg-plist": plist}
    patch = f"--- /dev/null\n+++ new\n@@ -0,0 +1 @@\n{state['patch file']}\n"
    tree.add("demo/a", recipe, files=files | {"baselines/all-fails.txt": state["baseline"]}, patches={"patch-x": patch})
    low = f"stage: {{script: 'mkdir -p $DESTDIR$PREFIX/share/low; {{ {state['low']}; }} > $DESTDIR$PREFIX/share/low/out'}}"
    tree.add("demo/low", low)


def verdict(run):
    return run.outcome, [
        (
            port.origin,
            port.key,
            port.green,
            port.failure and port.failure.phase,
            port.package and port.package.sha256,
            [(test.name, test.status) for test in port.tests],
        )
        for port in run.ports
    ]


def disturbance(rng, tree):
    """Something that happens at one of a run's jobs."""
    left, kind = rng.randrange(8), rng.choice(["interrupt", "killed job", "edit"])

    def before_job(job):
        nonlocal left
        left -= 1
        if left != -1:
            return None
        if kind == "interrupt":
            raise KeyboardInterrupt
        if kind == "edit":  # it is taken back afterwards, so whatever of it was cached would show
            write(
                tree.path / "recipes/demo/a", {"tests/t": "true", "src/out": "edited\n", "baselines/all-fails.txt": ""}
            )
        return Exit(137) if kind == "killed job" else None

    return before_job


@pytest.mark.seeded
@pytest.mark.parametrize("seed", SEEDS)
def test_a_resumed_or_cached_run_equals_a_forced_one_from_an_empty_cache(plain_tree, tmp_path, seed):
    rng, state, seen = random.Random(seed), {name: values[0] for name, values in CHOICES.items()}, Counter()
    versions = {"libgone": None}
    used = InProcessWorkspace(plain_tree.path, tmp_path / "used", versions)
    for step in range(MOST_STEPS):
        if step >= STEPS and all(seen[kind] for kind in KINDS):
            break
        for name in rng.sample(sorted(CHOICES), rng.choice([0, 1, 1, 2])):
            state[name] = rng.choice(CHOICES[name])
        lay_out(plain_tree, state)
        versions["cc"], options = state["compiler"], {"LOUD": state["option"]}
        if rng.random() < 0.6:
            flags = rng.choice([{}, {}, {"force": True}, {"cache": False}, {"until": rng.choice([*PHASES, "package"])}])
            used.engine.before_job = disturbance(rng, plain_tree)
            with contextlib.suppress(Interrupted):
                used.build("demo/a", options=options, **flags)
            used.engine.before_job = lambda job: None
            lay_out(plain_tree, state)
        if rng.random() < 0.1:
            remove_tree(tmp_path / "used/v1/entries" / rng.choice(["trees", "payloads", "builds", "unfinished"]))
        cached = used.build("demo/a", options=options, jobs=rng.choice([1, 3]))
        fresh = InProcessWorkspace(plain_tree.path, tmp_path / f"empty{step}", versions, logs=tmp_path / "logs")
        assert verdict(cached) == verdict(fresh.build("demo/a", options=options, force=True)), (step, state)
        port = cached.ports[-1]
        seen.update({port.status: 1, "resumed": "resumes after" in port.reason, cached.outcome: 1})
        seen["reused results"] += any(suite.from_run for suite in port.suites)
        if not port.green and rng.random() < 0.7:  # or the history would soon hold nothing but failures
            state |= {
                name: values[0] for name, values in CHOICES.items() if state[name] == values[-1] and name != "option"
            }
    assert all(seen[kind] for kind in KINDS), seen
