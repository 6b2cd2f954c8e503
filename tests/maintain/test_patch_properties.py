"""Seeded property tests of reading, writing and merging patches. GNU patch and diff3 run on the host here."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.maintain.debugging.diffs import diff, unified
from harness.maintain.debugging.entries import EXECUTABLE, LINK, PLAIN, Entry
from harness.phases.source.patching import apply_patches
from harness.recipe.patch_outline import Section, sections
from tests.support.patching import host_tools

TEXTS = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"--- c\n", b"\n", b"\xff", b"+d\n", b"+++ e\n"])).map(b"".join)
ENTRIES = (
    st.none()
    | st.builds(Entry, TEXTS, st.sampled_from([PLAIN, EXECUTABLE]))
    | st.builds(Entry, st.sampled_from([b"x", b"y/z"]), st.just(LINK))
)


@pytest.mark.parametrize("prefixed", [False, True])
@given(old=ENTRIES, new=ENTRIES, name=st.sampled_from(["a", "b/a b.c", '"é\\', "a "]))
def test_gnu_patch_applies_what_makepatch_writes(tmp_path, prefixed, old, new, name):
    text = diff(name, old, new, Section(0, 0, name, name, git=prefixed, prefixed=prefixed))
    assert bool(text) == (old != new)
    if text:
        assert host_tools(tmp_path).apply(text, name, name, old) == (new, True, ())


@given(TEXTS, TEXTS)
def test_a_section_is_found_between_other_text(old, new):
    text = unified("a b.c", old, new)
    found = [(section.new, section.start, section.end) for section in sections(b"Why.\n" + text + b"-- \n")]
    assert found == [("a b.c", 5, 5 + len(text))] * (old != new)


@given(TEXTS, TEXTS)
def test_a_merge_with_one_change_is_that_change(tmp_path, old, new):
    merge = host_tools(tmp_path).merge
    assert merge(old, new, old) == merge(old, old, new) == merge(old, new, new) == new


PIECES = [
    *unified("a", b"b\nc", b"b\nd\n").splitlines(keepends=True),
    *(b"diff --git ", b"a/x ", b"b/x", b"\n", b'"', b"\\", b"\0", b"\xff", b"--- ", b"+++ ", b"/dev/null", b"*" * 15),
    *(b"rename from x\n", b"rename to y\n", b"new file mode 1\n", b"new mode 100755\n", b"*** ", b"@@ -0,0 +1,9 @@\n"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join))
def test_any_text_has_an_outline_and_is_handed_to_the_job(tmp_path, text):
    places = [0, *(place for section in sections(text) for place in (section.start, section.end)), len(text)]
    assert places == sorted(places)
    (tmp_path / "patch-a").write_bytes(text)
    assert [found.patch for found in apply_patches([tmp_path / "patch-a"], tmp_path, lambda *_: None)] == ["patch-a"]
