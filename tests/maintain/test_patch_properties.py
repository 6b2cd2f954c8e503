"""Seeded property tests of reading and writing patches."""

import subprocess

from hypothesis import given
from hypothesis import strategies as st

from harness.maintain.debugging.diffs import apply, move_edit, parts, unified
from tests.support.tree import write

TEXTS = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"--- c\n", b"\n", b"\xff", b"+d\n"]), min_size=1).map(b"".join)


@given(TEXTS, TEXTS)
def test_gnu_patch_applies_what_makepatch_writes(tmp_path, old, new):
    write(tmp_path, {"a b.c": old})
    if old != new:
        argv = ["patch", "-p0", "--binary", "--batch", "--forward", "--fuzz=0"]
        subprocess.run(argv, input=unified("a b.c", old, new), cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "a b.c").read_bytes() == new


@given(TEXTS, TEXTS)
def test_makepatch_reads_what_it_writes(old, new):
    diff = unified("a b.c", old, new)
    found = [part for part in parts(b"Why.\n" + diff + b"-- \n") if "a b.c" in part.names]
    assert [(apply(part, old), part.end - part.start) for part in found] == [((new, True), len(diff))] * (old != new)
    assert move_edit(old, new, old) == move_edit(old, old, new) == move_edit(old, new, new) == new
