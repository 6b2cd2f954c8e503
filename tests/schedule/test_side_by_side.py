"""Roots are made during the build, and suites run at once. No container is needed to see in which order."""

import itertools
import re
import threading
import time

import pytest

from harness.engines.protocol import Exit
from harness.errors import HostError
from harness.interrupt import pause
from harness.phases.prepare.ahead import _as_pinned
from harness.store.trace import TRACE, read_trace
from harness.store.tracer import installing
from harness.suites.running.provisions import ROOT
from tests.support import inprocess

PATIENCE = 60
BUILD = "build: {script: echo building}"
ONE_SUITE = "tests: [{name: s, vulkan: none, depends: [tool], script: 'true'}]"


def suites(*names):
    return "tests:\n" + "".join(f"  - {{name: {name}, vulkan: none, script: 'true {name}-test'}}\n" for name in names)


def is_job(job, words):
    return words in " ".join(job.argv)


def log_of(workspace, run):
    return (workspace.folder(run) / run.ports[0].log).read_text()


@pytest.fixture
def installs(monkeypatch):
    """The list has a thread's name for each time that the tests' root was asked for. `meanwhile` is its installation."""

    class Installs(list):
        def meanwhile(self, log):
            pass

    asked, real = Installs(), inprocess._Jail.root

    def root(jail, resolved, log):
        if "tool" in resolved.request.split():
            asked.append(threading.current_thread().name)
            asked.meanwhile(log)
        return real(jail, resolved, log)

    monkeypatch.setattr(inprocess._Jail, "root", root)
    return asked


def test_the_root_is_made_while_the_port_builds_and_logged_with_the_tests(plain_tree, workspace, installs):
    plain_tree.add("demo/a", BUILD, ONE_SUITE)
    meeting = threading.Barrier(2, timeout=PATIENCE)
    installs.meanwhile = lambda log: len(installs) == 1 and (meeting.wait(), log("=>> Installing the tool"))
    workspace.engine.before_job = lambda job: is_job(job, "echo building") and meeting.wait() is None
    run = workspace.build("demo/a", jobs=2)
    assert run.outcome == "pass"
    assert re.search(r"Testing for a-1.0\n=>> Installing the tool\n===>  Running suite s\n", log_of(workspace, run))


def test_nothing_is_made_where_no_test_will_run(plain_tree, workspace, installs):
    plain_tree.add("demo/a", BUILD, ONE_SUITE)
    workspace.build("demo/a", jobs=2, until="package")
    workspace.build("demo/a", jobs=2, force=True, keywords=["other"])
    assert installs == []
    assert workspace.build("demo/a", jobs=2).outcome == "pass"
    installs.clear()
    assert workspace.build("demo/a", jobs=2).ports[0].suites[0].from_run
    assert installs == []


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_root_that_cannot_be_made_fails_the_test_phase(plain_tree, workspace, installs, jobs):
    def refuse(log):
        raise HostError("cannot download tool")

    plain_tree.add("demo/a", BUILD, ONE_SUITE)
    installs.meanwhile = refuse
    (port,) = workspace.build("demo/a", jobs=jobs).ports
    assert (port.failure.phase, port.failure.message, port.failure.host_fault) == ("test", "cannot download tool", True)
    assert port.package


@pytest.mark.parametrize("ending", ["failed", "interrupted"])
def test_the_end_of_the_build_stops_an_installation(plain_tree, workspace, installs, ending):
    began, stopped = threading.Event(), []

    def install(log):
        began.set()
        try:
            pause(PATIENCE)
        except KeyboardInterrupt:
            stopped.append(threading.current_thread())
            raise

    def build(job):
        assert began.wait(PATIENCE)
        if ending == "interrupted":
            raise KeyboardInterrupt
        return Exit(1)

    plain_tree.add("demo/a", BUILD, ONE_SUITE)
    installs.meanwhile, workspace.engine.before_job = install, lambda job: is_job(job, "echo building") and build(job)
    try:
        run = workspace.build("demo/a", jobs=2)
    except KeyboardInterrupt as interrupt:
        run = interrupt.run
    assert (run.ports[0].status, len(stopped), len(installs)) == (ending, 1, 1)
    assert list(plain_tree.cache.glob("scratch/*")) == []


def test_installing_is_not_the_time_of_the_phase_that_waits_for_it(plain_tree, workspace, installs):
    def install(log):
        with installing("the tool"):
            time.sleep(1.05)

    plain_tree.add("demo/a", BUILD, ONE_SUITE)
    workspace.build("demo/a", until="package")
    installs.meanwhile = install
    run = workspace.build("demo/a")
    spans = {span.name: span for span in read_trace(workspace.folder(run) / TRACE).spans}
    phases, installed = (
        {phase.name: phase.seconds for phase in run.ports[0].phases},
        spans["installing the tool"].seconds,
    )
    assert phases["test-depends"] >= round(installed, 2) - 0.01
    assert phases["test"] + installed <= spans["test"].seconds + 0.002
    assert run.ports[0].suites[0].seconds + installed <= spans["test"].seconds
    assert re.search(r"=>> Installing took 00:00:\d\d, which counts as test-depends\nSUCCEEDED", log_of(workspace, run))


def test_suites_run_at_once_and_are_logged_in_the_recipes_order(plain_tree, workspace):
    plain_tree.add("demo/a", suites("slow", "quick", "last"))
    last_began = threading.Event()

    def before(job):
        if is_job(job, "last-test"):  # on the job that `quick` has left
            last_began.set()
        assert not is_job(job, "slow-test") or last_began.wait(PATIENCE)

    workspace.engine.before_job = before
    run = workspace.build("demo/a", jobs=2)
    names = ["slow", "quick", "last"]
    assert (run.outcome, [suite.name for suite in run.ports[0].suites]) == ("pass", names)
    told = re.findall(r"===>  (Running suite|Suite) (\w+)", log_of(workspace, run))
    assert told == [(word, name) for name in names for word in ("Running suite", "Suite")]


def test_the_next_run_starts_with_what_failed_and_then_with_the_longest(plain_tree, workspace):
    plain_tree.add("demo/a", suites("short", "long", "red"))

    def before(job):
        if is_job(job, "long-test"):  # longer than any other, however slow the machine is
            time.sleep(0.05 + 2 * (time.monotonic() - started))
        return Exit(1 if is_job(job, "red-test") else 0) if is_job(job, "-test") else None

    workspace.build("demo/a", until="package")
    workspace.engine.before_job, started = before, time.monotonic()
    workspace.test("demo/a", jobs=1)
    workspace.engine.jobs.clear()
    started = time.monotonic()
    workspace.test("demo/a", jobs=1)
    order = dict.fromkeys(re.findall(r"(\w+)-test", " ".join(" ".join(job.argv) for job in workspace.engine.jobs)))
    assert list(order) == ["red", "long", "short"]


def test_a_fault_of_the_host_in_one_suite_stops_the_others(plain_tree, workspace):
    plain_tree.add("demo/a", suites("broken", "endless"))
    began = threading.Event()

    def before(job):
        if is_job(job, "endless-test"):
            began.set()
            pause(10 * PATIENCE)
        if is_job(job, "broken-test") and began.wait(PATIENCE):
            raise HostError("the engine is gone")

    workspace.engine.before_job = before
    run = workspace.build("demo/a", jobs=2)
    assert (run.ports[0].failure.phase, run.ports[0].failure.message) == ("test", "the engine is gone")
    assert "endless" not in log_of(workspace, run)


def test_a_setup_runs_beside_another_suite(plain_tree, workspace):
    later = "  - {name: built, vulkan: none, setup: echo compiled, script: 'true'}\n"
    plain_tree.add("demo/a", suites("first") + later)
    meeting = threading.Barrier(2, timeout=PATIENCE)
    workspace.engine.before_job = lambda job: (
        (is_job(job, "first-test") or is_job(job, "echo compiled")) and meeting.wait() is None
    )
    run = workspace.build("demo/a", jobs=2)
    assert run.outcome == "pass"
    assert "===>  Running suite built\n    compiled\n" in log_of(workspace, run)


def test_where_containers_share_their_paths_everything_runs_in_turn(plain_tree, workspace, monkeypatch):
    monkeypatch.setattr(inprocess._Jail, "takes_pins", False)
    plain_tree.add("demo/a", BUILD, suites("one", "two", "three"))
    spans = read_trace(workspace.folder(workspace.build("demo/a", jobs=4)) / TRACE).spans
    (test,) = (span for span in spans if span.name == "test")
    tasks = [span for span in spans if span.kind in ("prepare", "suite")]
    assert [(span.name, span.parent) for span in tasks] == [(n, test.id) for n in (ROOT, "one", "two", "three")]
    assert all(one.end <= other.start for one, other in itertools.pairwise(tasks))


def test_a_lock_tells_which_libraries_the_tests_root_will_have(workspace):
    pins = dict.fromkeys(("libgomp1 tool", "libgomp1 mesa tool", "gcc libgomp1 libx-dev tool"), ())
    jail = workspace.open_jail().for_port(pins)
    assert _as_pinned(jail, ["tool"], {"gcc", "libgomp1"}) == ("libgomp1", "tool")
    assert _as_pinned(jail, ["other"], {"gcc", "libgomp1"}) == ("other",)
