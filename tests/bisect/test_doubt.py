"""Flakes, results that do not come back, interruptions and time limits."""

import os

import pytest

from harness.interrupt import pause
from tests.support.bisecting import named, nights, unless


@pytest.fixture
def counter(tmp_path):
    """A file outside the root that the in-process engine gives a job, and a line of shell that counts in it as $n."""
    (file := tmp_path / "count").write_text("0")
    path = f"/.{file}"
    return file, f"n=$(($(cat {path}) + 1)); echo $n > {path}\n"


@pytest.mark.parametrize("fails", ["n % 2 == 0", "n % 5 == 2 || n % 5 == 3"], ids=["within a trial", "in whole trials"])
def test_a_planted_flake_is_reported_as_one(workspace, plain_tree, counter, fails):
    good, bad = nights(workspace, plain_tree, check=f"{counter[1]}exit $(({fails}))")
    assert (good.outcome, bad.outcome) == ("pass", "fail")
    found = workspace.bisect(good, bad, repeat=5)
    (answer,) = found.answers
    assert (found.outcome, found.cause, found.exit_code, answer.flaky) == ("not-reproducible", (), 1, True)
    assert 0 < answer.with_good.failed <= answer.with_good.trials and answer.with_bad.failed


@pytest.mark.long
def test_a_flake_that_happens_to_look_like_a_cause_is_caught_by_the_repeats(workspace, plain_tree, counter):
    """It fails just when the search would have it fail for the first change, and never again."""
    runs = nights(workspace, plain_tree, check=f"{counter[1]}exit $((n >= 2 && n <= 13 && n != 6))")
    found = workspace.bisect(*runs)
    assert (found.outcome, found.cause, found.answers[0].flaky) == ("not-reproducible", (), True)


@pytest.mark.long
def test_a_patch_that_makes_a_test_flaky_is_found(workspace, plain_tree, counter):
    check = f'grep -q patch6-new "$1" || exit 0\n{counter[1]}exit $((n % 3 == 1))'
    (answer,) = workspace.bisect(*nights(workspace, plain_tree, check=check)).answers
    assert (answer.outcome, named(answer), answer.flaky) == ("found", [("patch", "patch-06")], True)
    assert answer.with_good.failed == 0 < answer.with_bad.failed < answer.with_bad.trials


def test_a_failure_whose_cause_lay_outside_is_not_reproducible(workspace, plain_tree, counter):
    runs = nights(workspace, plain_tree, check=f"{counter[1]}exit $((n == 2 || n == 3 || n > 50))")
    (answer,) = workspace.bisect(*runs, repeat=3).answers
    assert (answer.outcome, answer.flaky, answer.trials) == ("not-reproducible", False, 3)
    assert answer.reason == "The bad run's inputs did not show it in 3 trials."
    counter[0].write_text("50")
    assert "-j" not in " ".join(answer.notes)
    (answer,) = workspace.bisect(*runs, repeat=3, jobs=257).answers
    assert (answer.outcome, answer.reason) == ("not-reproducible", "The good run's inputs show it too, in 3 trials.")
    assert [note.endswith("and the trials 257.") for note in answer.notes if "-j" in note] == [True]


def test_an_interrupted_search_goes_on_where_it_was(workspace, plain_tree, said):
    runs = nights(workspace, plain_tree, check="grep -q old $TESTSDIR/data6")

    def interrupt(job):
        if sum(line.startswith("Trial") for line in said) == 4:
            raise KeyboardInterrupt

    workspace.engine.before_job = interrupt
    with pytest.raises(KeyboardInterrupt):
        workspace.bisect(*runs)
    workspace.engine.before_job = lambda job: None
    said.clear()
    found = workspace.bisect(*runs)
    kept = ["kept from before" in line for line in said if line.startswith("Trial")]
    assert (named(found), kept) == ([("tests", "tests/data6")], [True] * 4 + [False] * (found.trials - 4))
    assert not os.listdir(plain_tree.cache / "scratch")


@pytest.mark.long
def test_out_of_time_it_lists_the_suspects_that_are_left(workspace, plain_tree):
    runs = nights(workspace, plain_tree, check=unless("patch7-new"))
    workspace.engine.before_job = lambda job: pause(600)
    (answer,) = workspace.bisect(*runs, time_limit=2).answers
    assert (answer.outcome, answer.finished, len(answer.cause)) == ("ambiguous", False, answer.changed)
