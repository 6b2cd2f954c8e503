"""Who gets the jobs of the pool."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.interrupt import STOP
from harness.pool import Pool, lent, share
from harness.pool_policy import AHEAD, PORT, SUITE, Ledger, Steps
from harness.suites.running.neighbours import Neighbours
from harness.suites.running.once import Once
from harness.suites.running.side_by_side import rank_of


def widening(ledger, count):
    ledger.take()
    ledger.queue(steps := Steps(lambda: None), count)
    return steps


def test_a_build_narrows_for_a_new_port_and_widens_when_that_ends():
    ledger, started = Ledger(8), []
    first = widening(ledger, 100)
    assert first.running == 8
    ledger.ask((PORT,), lambda: started.append("second"))
    ledger.step_ended(first)
    assert (started, first.running) == (["second"], 7)
    ledger.queue(second := Steps(lambda: None), 100)
    for _ in range(5):
        ledger.step_ended(first)
    assert (first.running, second.running) == (4, 4)
    ledger.close(second)
    ledger.give_back()
    assert first.running == 8


def test_starts_go_by_rank_and_then_in_the_order_of_asking():
    ledger, started = Ledger(1), []
    ledger.take()
    for name, rank in (("ahead", AHEAD), ("one", SUITE), ("two", SUITE), ("port", PORT)):
        ledger.ask((rank,), lambda name=name: started.append(name))
    for _ in range(4):
        ledger.give_back()
    assert started == ["port", "one", "two", "ahead"]


def test_a_red_suite_goes_first_and_then_the_longest_process():
    ranks = {
        "short": rank_of(red=False, longest=1, one_process=True),
        "long": rank_of(red=False, longest=9, one_process=False),
        "new": rank_of(red=False, longest=None, one_process=False),
        "new, in one process": rank_of(red=False, longest=None, one_process=True),
        "red": rank_of(red=True, longest=0, one_process=False),
    }
    assert sorted(ranks, key=ranks.get) == ["red", "new, in one process", "new", "long", "short"]


def test_a_fixed_share_is_not_kept_narrow_by_steps_that_are_about_to_end():
    ledger = Ledger(8)
    ledger.ports = 2
    ledger.take()
    other = widening(ledger, 100)
    assert ledger.take_share() == 3
    for _ in range(10):
        ledger.step_ended(other)
    assert (other.running, ledger.free) == (4, 0)


def test_the_job_of_a_download_goes_to_steps_and_starts_nothing_long():
    ledger, started = Ledger(2), []
    ledger.take()
    steps = widening(ledger, 100)
    ledger.ask((AHEAD,), lambda: started.append("installation"))
    ledger.begin_download()
    ledger.step_ended(steps)
    assert (steps.running, started) == (2, [])
    ledger.end_download()
    ledger.step_ended(steps)
    assert (steps.running, started, ledger.free) == (1, [], 0)


@given(st.integers(1, 64), st.lists(st.tuples(st.sampled_from("aqec"), st.integers(0, 99)), max_size=200))
def test_no_job_is_idle_while_work_waits_and_none_is_given_twice(jobs, moves):
    ledger, holders, asked = Ledger(jobs), [], 0
    for move, number in moves:
        if move == "a":
            asked += 1
            ledger.ask((number,), lambda: holders.append(Steps(lambda: None)))
        elif holders and (steps := holders[number % len(holders)]) and move == "q":
            ledger.queue(steps, number)
        elif holders and move == "e":
            ledger.step_ended(steps)
        elif holders:
            asked -= 1
            holders.remove(steps)
            ledger.close(steps)
            ledger.give_back()
        busy = sum(max(1, each.running) for each in holders)
        assert busy == jobs - ledger.free <= jobs
        assert busy == jobs or (asked == len(holders) and not any(each.waiting for each in holders))
        assert all(each.running for each in holders if each.waiting)


def test_an_interrupted_wait_leaves_the_pool_as_it_was():
    pool, stop, raised = Pool(1), threading.Event(), []

    def second():
        STOP.set(stop)
        with pytest.raises(KeyboardInterrupt) as caught, pool.hold():
            raised.append("it got a job")
        raised.append(caught.type)

    stop.set()
    with pool.hold():
        (thread := threading.Thread(target=second)).start()
        thread.join()
    with pool.hold(), share(9) as jobs, lent(), pool.ledger() as ledger:
        assert (raised, jobs, ledger.free) == ([KeyboardInterrupt], 1, 1)


def test_linked_tests_wait_until_they_are_alone_and_lend_their_job_meanwhile():
    pool, neighbours, order = Pool(2), Neighbours(), []

    def linked():
        with pool.hold():
            holding.set()
            with neighbours.among(alone=True):
                order.append("linked")

    holding, thread = threading.Event(), threading.Thread(target=linked)
    with pool.hold(), neighbours.among(alone=False):
        thread.start()
        holding.wait()
        with pool.hold():  # only the lent job can be this one
            order.append("other")
    thread.join()
    assert order == ["other", "linked"]


def test_a_failure_to_install_is_kept_but_an_interrupt_is_not():
    once, errors = Once(), [KeyboardInterrupt(), OSError("first"), OSError("second")]

    def make():
        raise errors.pop(0)

    with pytest.raises(KeyboardInterrupt):
        once("root", make)
    for _ in range(2):
        with pytest.raises(OSError, match="first"):
            once("root", make)
