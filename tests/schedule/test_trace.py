"""The trace of a run, and the critical path that the report takes from it."""

import html
import json
import re
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.phases.compile.ninja_log import NinjaLog
from harness.report.critical_path import chain_of
from harness.store.trace import TRACE, Trace, read_trace, write_trace
from harness.store.tracer import Tracer, adopt, span, tracing
from tests.support.tree import write


def assert_nested(folder):
    """Perfetto drops a slice that only partly overlaps another of its thread."""
    threads = defaultdict(list)
    for event in json.loads((folder / TRACE).read_text())["traceEvents"]:
        if event["ph"] == "X":
            threads[event["pid"], event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
    assert not [(a, b) for own in threads.values() for a in own for b in own if a[0] < b[0] < a[1] < b[1]]


@pytest.fixture
def built(plain_tree, workspace):
    plain_tree.add("demo/base", "build: {script: 'true'}")
    plain_tree.add("demo/top", "depends: {lib: [demo/base]}", "tests: [{name: s, vulkan: none, script: 'true'}]")
    return workspace.build("demo/top", jobs=2)


def test_a_run_leaves_a_trace_in_chromes_format(workspace, built):
    file = json.loads((workspace.folder(built) / TRACE).read_text())
    assert file["otherData"] == {"format": 1, "run": built.id, "jobs": 2}
    ports = {each["pid"]: each["args"]["name"] for each in file["traceEvents"] if each["name"] == "process_name"}
    slices = {(ports[each["pid"]], each["cat"], each["name"]) for each in file["traceEvents"] if each["ph"] == "X"}
    assert {("demo/base", "phase", "build"), ("demo/top", "suite", "s"), ("demo/top", "batch", "s")} <= slices
    assert_nested(workspace.folder(built))
    trace = read_trace(workspace.folder(built) / TRACE)
    links = chain_of(trace)
    assert sum(link.seconds for link in links) == pytest.approx(trace.spans[0].seconds)
    names = [(link.port, link.name) for link in links]
    assert names.index(("demo/base", "build")) < names.index(("demo/top", "suite s"))


@given(st.lists(st.tuples(st.sampled_from(["suite", "install", "batch"]), *[st.integers(0, 20)] * 3), max_size=30))
def test_any_spans_nest_in_the_file_and_are_read_back(tmp_path_factory, drawn):
    tracer, folder = Tracer(), tmp_path_factory.getbasetemp()
    tracer.add("port", "demo/a", None, 0, 40)
    for kind, parent, start, seconds in drawn:
        tracer.add(kind, "x", tracer.spans[parent % len(tracer.spans)], start, start + seconds)
    write_trace(Trace("r", 2, tracer.spans), folder)
    assert_nested(folder)
    trace = read_trace(folder / TRACE)
    assert sorted(trace.spans, key=lambda each: each.id) == tracer.spans
    assert sum(link.seconds for link in chain_of(trace)) == pytest.approx(40)


def test_the_path_leads_through_an_installation_that_outlasts_the_build():
    tracer = Tracer()
    port = tracer.add("port", "demo/a", tracer.add("run", "run", None, 0, 20), 0, 20)
    tracer.add("phase", "build", port, 0, 4)
    early = tracer.add("prepare", "the driver", port, 0, 10)
    tracer.add("install", "installing 9 packages", early, 1, 10)
    test = tracer.add("phase", "test", port, 4, 20)
    tracer.add("suite", "cpu", test, 4, 10)
    tracer.add("suite", "gpu", test, 10, 19).after = (early.id,)
    assert [(link.name, link.seconds, link.installing) for link in chain_of(Trace("r", 2, tracer.spans))] == [
        ("preparing the driver", 1, False),
        ("installing 9 packages, for the driver", 9, True),
        ("suite gpu", 9, False),
        ("test", 1, False),
    ]


def test_the_report_shows_the_path_as_text_and_does_without_a_trace(workspace, built):
    def history():
        return workspace.report(built.id).with_name("history.html").read_text()

    tracer, folder = Tracer(), workspace.folder(built)
    tracer.add("suite", "<b>s</b>", tracer.add("port", "demo/top", None, 0, 3), 0, 3)
    write_trace(Trace(built.id, 2, tracer.spans), folder)
    assert [html.unescape(name) for name in re.findall(r'<th scope="row">(suite [^<]*)<td>demo/top', history())] == [
        "suite <b>s</b>"
    ]
    whole = (folder / TRACE).read_text()
    for text in (whole[:50], whole.replace('"format":1', '"format":2'), whole.replace(built.id, "another")):
        (folder / TRACE).write_text(text)
        assert "critical path" not in history()
    (folder / TRACE).unlink()
    assert "critical path" not in history()


def test_a_workers_spans_become_the_ports(monkeypatch):
    theirs = Tracer()
    phase = theirs.add("phase", "test", theirs.add("run", "run", None, 0, 3), 1, 3)
    theirs.add("suite", "s", phase, 2, 3)
    monkeypatch.setattr("time.monotonic", lambda: 100.0)
    with tracing() as tracer, span("port", "demo/a") as port:
        adopt(theirs.spans, 110.0)
    phase, suite = tracer.spans[2:]
    assert (phase.parent, phase.start, suite.parent, suite.port, suite.end) == (port.id, 11, phase.id, "demo/a", 13)


def test_only_the_new_steps_of_ninjas_log_are_traced(tmp_path):
    old = "# ninja log v6\n0\t900\t1\told.o\taa\n"
    write(tmp_path, {"build/.ninja_log": old})
    log = NinjaLog(tmp_path)
    new = "0\t10\t1\ta.o\tbb\nnonsense\n10\t20\t1\tx.h\tcc\n10\t20\t1\tx.c\tcc\n20\t50\t1\ty.spv\tdd\n"
    write(tmp_path, {"build/.ninja_log": old + new})
    with tracing() as tracer:
        log.note_steps(known={"a.o"})
    assert [each.name for each in tracer.spans[1:]] == ["x.h", "y.spv"]
