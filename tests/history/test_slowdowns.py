import pytest

from harness.store.records import Host, Pace
from tests.support.nights import WARM, port

USUAL = {f"t{number}": 1.0 for number in range(8)}
COLD, MIXED, BUSY = Pace(cache="cold"), Pace(cache="mixed"), Pace(cache="warm", load=4)
OTHER = Host(processor="another")


def times(factor, **more):
    return {name: seconds * factor for name, seconds in USUAL.items()} | more


@pytest.fixture
def slow(logs, workspace):
    def compare(*ports, **of_the_last):
        runs = [logs.run(each) for each in ports[:-1]] + [logs.run(ports[-1], **of_the_last)]
        diff = workspace.compare(runs[-2].folder, runs[-1].folder)
        return [line for found in diff.findings if found.kind == "slow" for line in (found.summary, *found.details)]

    return compare


def test_a_slower_test_is_named_and_fails_only_on_request(logs, plain_tree):
    old = logs.night(USUAL, keep=2)
    night = logs.night(times(1.2, t3=5), keep=2)
    assert night.exit_code == 0
    assert "kernels/t3 took 5.0 s, 1.0 s before" in night.summary.read_text()
    said = plain_tree.run("diff", old.run.id, "latest", "--fail-on", "default,slow", code=1).stdout
    assert "! demo/a: 1 test on lavapipe became much slower" in said


@pytest.mark.parametrize(
    ("old", "new", "more"),
    [
        pytest.param(times(1, t0=0.002), times(1, t0=0.9), {}, id="a tiny time"),
        pytest.param(USUAL, times(1, t0=2.9), {}, id="not three times"),
        pytest.param(USUAL, times(2.5, t0=6), {}, id="all its neighbours are slower"),
        pytest.param(USUAL, port(times(4, t0=9), pace=BUSY), {}, id="a busy machine"),
        pytest.param(USUAL, port(times(1, t0=9), pace=Pace(cache="warm", jobs=8)), {}, id="more jobs"),
        pytest.param(USUAL, times(5), {"host": OTHER}, id="a slower machine"),
        pytest.param({"a": 1}, {"a": 9}, {"host": OTHER}, id="a machine of unknown speed"),
        pytest.param(USUAL, port(times(20), pace=COLD), {}, id="an empty shader cache"),
        pytest.param(USUAL, port(times(1, t0=9), pace=MIXED), {}, id="a new shader to compile"),
        pytest.param(USUAL, port(times(5, t0=50), suite={"checks": ("races",)}), {}, id="a check"),
        pytest.param(USUAL, port(times(1, t0=50), options={"DEBUG": True}), {}, id="an option"),
        pytest.param(USUAL, {"t0": 9}, {"keywords": ("t0",)}, id="it is now the first of its process"),
        pytest.param(USUAL, port(times(1, t0=9), suite={"from_run": "1"}), {}, id="a reused result"),
        pytest.param(times(1, t0="Fail"), times(1, t0=9), {}, id="it ended early before"),
        pytest.param(USUAL, USUAL | {f"new{n}": 9 for n in range(9)}, {}, id="more tests"),
        pytest.param(
            port(USUAL, phases={"build": (20, COLD)}),
            port(times(4), phases={"build": (80, COLD)}),
            {},
            id="the build and the tests alike",
        ),
    ],
)
def test_noise_is_no_slowdown(slow, old, new, more):
    assert slow(old, new, **more) == []


@pytest.mark.parametrize(
    ("old", "new", "more", "line"),
    [
        (times(1, t0=0.002), times(1, t0=1.5), {}, "kernels/t0 took 1.5 s, 2 ms before"),
        ({"a": 1}, {"a": 4}, {}, "kernels/a took 4.0 s, 1.0 s before"),
        (USUAL, port(times(4, t0=20), pace=BUSY), {}, "kernels/t0 took 20 s, 1.0 s before"),
        (USUAL, times(5, t0=20), {"host": OTHER}, "kernels/t0 took 20 s, 1.0 s before"),
        (USUAL, port(times(1, t0=40), pace=MIXED), {}, "kernels/t0 took 40 s, 1.0 s before"),
        (USUAL, times(4), {}, "the 8 tests of kernels [lavapipe] took 32 s, 8.0 s before"),
    ],
)
def test_a_slowdown_is_seen_through_noise(slow, old, new, more, line):
    assert line in slow(old, new, **more)


def test_a_test_that_often_varies_must_pass_its_own_spread(slow):
    varied = [times(1, t0=seconds, t1=outlier) for seconds, outlier in ((1, 1), (5, 9), (1, 1), (5, 1), (1, 1))]
    assert slow(*varied, times(1, t0=6, t1=6))[1:] == ["kernels/t1 took 6.0 s, usually 1.0 s"]


def test_a_slowdown_is_told_once(slow):
    assert slow(*[USUAL] * 6, times(1, t0=9), times(1, t0=9)) == []


def test_a_slowdown_that_compiling_hid_is_told_by_the_next_run(slow):
    assert "kernels/t0 took 8.0 s, 1.0 s before" in slow(USUAL, port(times(1, t0=9), pace=MIXED), times(1, t0=8))


def test_reused_results_are_passed_over_for_those_that_ran(slow):
    assert slow(USUAL, port(USUAL, suite={"from_run": "1"}), times(1, t0=8))


@pytest.mark.parametrize(
    ("name", "old", "new", "told"),
    [
        ("build", (10, COLD), (40, COLD), True),
        ("build", (10, COLD), (40, MIXED), True),
        ("build", (10, MIXED), (40, WARM), True),
        ("build", (10, None), (90, None), True),  # a record of the last release
        ("build", (10, None), (40, None), False),
        ("build", (0.1, COLD), (3, COLD), False),
        ("build", (10, WARM), (400, COLD), False),
        ("build", (10, MIXED), (400, MIXED), False),
        ("build", (10, Pace(cache="cold", jobs=8)), (70, COLD), False),
        ("build", (10, COLD), (70, Pace(cache="cold", load=3)), False),
        ("spirv", (1, WARM), (90, Pace()), False),
        ("pkg-depends", (0.1, None), (200, None), False),
        ("fetch", (0.1, None), (200, None), False),
    ],
)
def test_a_phase_is_compared_with_one_that_had_no_less_to_do(slow, name, old, new, told):
    assert bool(slow(port({}, phases={name: old}), port({}, phases={name: new}))) == told


def test_a_phase_is_compared_with_the_last_run_that_did_not_take_it_from_the_cache(slow):
    built, again = (port({}, phases={"build": (seconds, COLD)}) for seconds in (10, 45))
    assert slow(built, port({}, status="cached"), again) == ["build took 45 s, 10 s before"]


def test_one_slower_test_is_not_taken_for_a_slower_machine_that_excuses_the_build(slow):
    old, new = port(USUAL, phases={"build": (10, COLD)}), port(times(1, t0=20), phases={"build": (40, COLD)})
    assert {"build took 40 s, 10 s before", "kernels/t0 took 20 s, 1.0 s before"} <= set(slow(old, new))
