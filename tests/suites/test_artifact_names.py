from types import SimpleNamespace

from harness.store.records import TestRecord
from harness.suites.running.artifacts import keep_artifacts
from tests.support.tree import write


def test_an_artifact_gets_a_name_that_github_uploads(tmp_path):
    write(tmp_path / "scratch/own", {"a::b.png": "one", "a%3A%3Ab.png": "two", 'x?/"<y>|*': "three"})
    session = SimpleNamespace(port=SimpleNamespace(slug="demo___a"), run_folder=tmp_path / "run")
    test = TestRecord(suite="s", name="t", driver=None, status="Fail")
    kept = keep_artifacts(session, test, tmp_path / "scratch", "own", 1)
    assert sorted((tmp_path / "run" / path).read_text() for path in kept) == ["one", "three", "two"]
    assert not set('":<>|*?') & set("".join(kept))
