"""The search alone, against every place of a cause and against random knots of changes that need each other."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.runs.bisect.evidence import passes_needed
from harness.runs.bisect.search import Search
from harness.store.bisect_record import Tally


def search(count, verdict, width=1, cuts=()):
    asked, rounds = {frozenset(), frozenset(range(count))}, []

    def judge(sets):
        rounds.extend([sets] if set(sets) - asked else [])
        asked.update(sets)
        return list(map(verdict, sets))

    return Search(judge, width).smallest(range(count), cuts), len(asked), len(rounds)


def failing_with(*causes, needs=()):
    def verdict(taken):
        if any(one in taken and other not in taken for one, other in needs):
            return "untestable"
        return "bad" if taken >= set(causes) else "good"

    return verdict


@pytest.mark.parametrize("count", [*range(1, 20), 30, 64, 100])
def test_a_single_cause_leaves_two_trials_of_the_budget_to_confirm_it(count):
    for cause, cut in itertools.product(range(count), {None, 0, count // 3, count - 2}):
        found, trials, _ = search(count, failing_with(cause), cuts=[cut])
        assert (found.groups, found.along) == ([[cause]], [])
        assert trials + 2 <= 2 * math.log2(count) + 4, (cause, cut)


@pytest.mark.parametrize("width", [1, 2, 5])
def test_every_pair_and_triple_is_found(width):
    for causes in (*itertools.combinations(range(17), 2), *itertools.combinations(range(8), 3)):
        found, _, _ = search(17, failing_with(*causes), width)
        assert sorted(found.groups) == [[cause] for cause in causes]


def test_more_workers_take_fewer_rounds():
    worst = [max(search(64, failing_with(cause), width)[2] for cause in range(64)) for width in (1, 3, 7)]
    assert worst == [7, 4, 3]


def test_changes_that_only_work_together_do_not_hide_the_cause_between_them():
    found, trials, _ = search(40, failing_with(20, needs=[(2, 37), (37, 2)]))
    assert (found.groups, found.along) == ([[20]], [])
    assert trials <= 16


def test_what_the_cause_needs_to_be_testable_is_no_cause():
    found, _, _ = search(30, failing_with(12, needs=[(12, 3), (12, 25)]))
    assert (found.groups, sorted(found.along)) == ([[12]], [3, 25])


def test_changes_that_cannot_be_parted_are_one_group():
    found, _, _ = search(30, failing_with(4, needs=[(4, 21), (21, 4), (7, 9), (9, 7)]))
    assert [sorted(group) for group in found.groups] == [[4, 21]]


@given(
    causes=st.sets(st.integers(0, 11), min_size=1, max_size=3),
    needs=st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=6),
    width=st.integers(1, 3),
)
def test_the_answer_always_fails_and_never_blames_a_bystander_alone(causes, needs, width):
    verdict = failing_with(*causes, needs=needs)
    found, _, _ = search(12, verdict, width)
    assert verdict(found.changes) == "bad"
    assert all(causes.intersection(group) for group in found.groups)


@pytest.mark.parametrize(("failed", "passes"), [(0, None), (1, 117), (3, 24), (5, 11), (9, 4), (10, 3)])
def test_the_rarer_a_failure_the_more_passes_clear_a_change(failed, passes):
    assert passes_needed(Tally(failed=failed, trials=10)) == passes
