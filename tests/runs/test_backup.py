import time

import pytest

from harness.runs.build import backup
from harness.store.cache import Cache
from harness.store.files import tree_digest
from tests.support.tree import write

CHANGES = {
    "same size": lambda state: (state / "work/a").write_text("two"),
    "removed": lambda state: (state / "work/a").unlink(),
    "added": lambda state: (state / "b").write_text(""),
    "mode": lambda state: (state / "work/a").chmod(0o755),
}


@pytest.mark.parametrize("settled", [True, False], ids=["later", "at once"])
@pytest.mark.parametrize("change", CHANGES)
def test_the_state_is_copied_again_only_if_it_may_have_changed(tmp_path, change, settled):
    write(state := tmp_path / "state", {"work/a": "one"})
    time.sleep(0.1 * settled)
    kept = backup.Backup(Cache(tmp_path / "cache"), tmp_path / "before")
    kept.take(state)
    if settled:
        (tmp_path / "before/mark").touch()
        kept.take(state)
        assert (tmp_path / "before/mark").exists()
    CHANGES[change](state)
    kept.take(state)
    assert tree_digest(tmp_path / "before/state") == tree_digest(state)
