import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import InputError
from harness.suites.mutation.cover import cheapest_cover
from harness.suites.redundant import read_redundant, text_of
from tests.support.tree import write


def test_two_cheap_tests_are_taken_for_one_dear_one():
    covers = {"both": {1, 2}, "one": {1}, "two": {2}}
    assert cheapest_cover(covers, {"both": 3, "one": 1, "two": 1}, set()) == {"one", "two"}
    assert cheapest_cover(covers, {"both": 1.5, "one": 1, "two": 1}, set()) == {"both"}
    assert cheapest_cover(covers, {"both": 3, "one": 1, "two": 1}, {"both"}) == {"both"}


def test_a_share_is_reached_with_the_tests_that_give_most_for_their_time():
    covers, costs = {"most": {*range(9)}, "last": {9}}, {"most": 1, "last": 1}
    assert cheapest_cover(covers, costs, set(), share=0.85) == {"most"}
    assert cheapest_cover(covers, costs, set(), share=0.95) == {"most", "last"}
    assert cheapest_cover(covers, costs, set(), lambda part: 99 if part == 9 else 1, 0.85) == {"last"}


@given(st.dictionaries(st.text(max_size=2), st.tuples(st.sets(st.integers(0, 12)), st.floats(0.01, 9))))
def test_a_cover_loses_nothing_and_has_no_test_to_spare(tests):
    covers = {name: own for name, (own, _) in tests.items()}
    kept = cheapest_cover(covers, {name: cost for name, (_, cost) in tests.items()}, set())

    def union(names):
        return set().union(*(covers[name] for name in names))

    assert union(kept) == union(covers)
    assert all(union(kept - {name}) != union(kept) for name in kept)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_list_reads_the_same_however_it_was_saved(tmp_path, encoding):
    names = {"s/a[1]", "s/b c#2", "t/é*"}
    write(tmp_path, {"baselines/redundant.txt": text_of(names, 97.5).replace("\n", " \r\n").encode(encoding)})
    assert read_redundant(tmp_path) == (names, 97.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format 2\ns/a\n", ':1: expected "format 1"'),
        ("# mine\ns/a\n", ':2: expected "format 1"'),
        ("format 1\n<<<<<<< origin/main\ns/a\n", ":2: expected a test"),
        ("format 1\na\n", ":2: expected a test"),
    ],
)
def test_a_wrong_list_is_refused_with_its_line(tmp_path, text, cause):
    write(tmp_path, {"baselines/redundant.txt": text})
    with pytest.raises(InputError, match=cause):
        read_redundant(tmp_path)
