"""The simulation behind the figures for many cores."""

import pytest

from benchmarks.simulation import Played, Simulation
from harness.store.trace import Trace
from harness.store.tracer import Tracer


def built(tracer, name, steps):
    """As one core records it: each step waits for the one before, and the link for all."""
    port = tracer.add("port", name, None, 0, steps + 1)
    phase = tracer.add("phase", "build", port, 0, steps + 1)
    for number in range(steps):
        tracer.add("step", "object", phase, number, number + 1).waited = number
    tracer.add("step", "link", phase, steps, steps + 1)
    return port


def test_a_large_port_takes_over_the_cores_of_small_ones():
    tracer = Tracer()
    for name, steps in (("large", 6400), ("a", 1), ("b", 1), ("c", 1)):
        built(tracer, name, steps)
    traces = [Trace("r", 1, tracer.spans)]
    assert Simulation(traces, 64).play() == Played(102, 6407, 64)
    assert Simulation(traces, 64, fixed=True).play().seconds == 401
    assert Simulation(traces, 2).play() == Played(3204, 6407, 2)


@pytest.mark.parametrize(("fixed", "seconds"), [(False, 15), (True, 24)])
def test_a_root_is_made_beside_the_build_and_suites_run_together(fixed, seconds):
    tracer = Tracer()
    port = built(tracer, "a", 4)
    early, test = tracer.add("prepare", "root", port, 0, 5), tracer.add("phase", "test", port, 5, 25)
    for start, end in ((5, 15), (15, 21)):
        tracer.add("batch", "all", suite := tracer.add("suite", "s", test, start, end), start, end)
        suite.after = (early.id,)
    test.end = 21
    assert Simulation([Trace("r", 1, tracer.spans)], 3, fixed=fixed).play().seconds == seconds
