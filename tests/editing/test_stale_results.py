"""What neither make nor ccache knows a result to depend on. No container is started."""

import pytest

from harness.engines.protocol import Job, Root
from harness.jail.ccache import with_ccache
from harness.runs.build.incremental.graph import Graph, after_build, stale_after
from harness.runs.build.incremental.notes import Afresh, Notes, Step, read_notes
from harness.runs.build.incremental.update import update
from harness.store.cache import Cache
from tests.support.tree import write


@pytest.mark.parametrize(
    ("name", "text", "variables"),
    [
        ("a.c", "// as with -MMD", {"CCACHE_DIR", "CCACHE_DEPEND"}),
        ("a.c", r'asm(".incbin \"blur.spv\"");', {"CCACHE_DIR"}),
        ("a.cpp", '#include "incbin.h"', {"CCACHE_DIR"}),
        ("CMakeLists.txt", r'COMMAND echo ".incbin \\\"${SPV}\\\"" > a.s', {"CCACHE_DIR"}),
        ("rules.mk", "CFLAGS += -MMD -isystem vendor", {"CCACHE_DIR"}),
        ("README.md", "-MMD and .incbin", {"CCACHE_DIR", "CCACHE_DEPEND"}),
        ("a.S", '.incbin\t"blur.spv"', {"CCACHE_DISABLE"}),
    ],
)
def test_ccache_gives_no_old_object_for_a_file_that_the_compiler_does_not_list(tmp_path, name, text, variables):
    write(tmp_path / "src", {"CMakeLists.txt": "", name: text})
    job = Job(root=Root("base", ()), argv=(), env={"CCACHE_DISABLE": "1"})
    env = with_ccache(job, Cache(tmp_path / "cache"), "demo", "root", tmp_path / "src").env
    assert env.keys() & {"CCACHE_DIR", "CCACHE_DEPEND", "CCACHE_DISABLE"} == variables


def notes_of(*steps):
    return Notes(list(steps), Step(), Step(), Step(), [], True)


@pytest.mark.parametrize(
    ("output", "reason"),
    [("src/deleted.spv", "deleted.spv depends on the edit"), ("/tmp/unread.spv", "a command reads common.glsl")],
)
def test_a_check_that_keeps_no_file_is_not_passed_over(tmp_path, output, reason):
    check = Step(reads=frozenset({"src/common.glsl"}), writes=frozenset({output}))
    graph = after_build(Graph(), notes_of(check), {"src/common.glsl"}, set(), updating=False)
    with pytest.raises(Afresh, match=reason):
        update(tmp_path, graph, {"src/common.glsl"}, lambda: None, notes_of)
    assert update(tmp_path, graph, {"src/other.glsl"}, lambda: None, notes_of) == graph


def test_what_a_step_may_hand_to_a_make_of_its_own_counts_as_a_rule(tmp_path):
    """As the linker does for link-time optimisation, whose objects must not count."""
    records = [
        "B make 1 -",
        "R a 2 /w/a.c",
        "W a 2 /w/a.o",
        "R b 3 /w/a.o",
        "R b 3 /w/flags",
        "B make 4 b",
        "W b 3 /w/b",
    ]
    (tmp_path / "log").write_text("\0".join((*records, "")))
    graph = after_build(Graph(), read_notes(tmp_path / "log", "/w"), {"a.c", "flags"}, {"a.o", "b"}, updating=False)
    assert stale_after(graph, {"a.c"}).files == {"a.o", "b"}
    with pytest.raises(Afresh, match="the build's own rules depend on flags"):
        stale_after(graph, {"flags"})
