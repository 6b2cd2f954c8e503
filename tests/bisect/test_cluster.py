import signal

import pytest

from harness.maintain.host.keys import make_keys
from tests.support.bisecting import noisy_port, unless
from tests.support.cluster import cluster


@pytest.mark.long
def test_workers_run_the_trials_side_by_side_and_ctrl_c_loses_none(tree, new_cache, tmp_path, monkeypatch):
    make_keys(keys := tmp_path / "keys")
    monkeypatch.setenv("HARNESS_KEYS", tree.env.setdefault("HARNESS_KEYS", str(keys)))
    runs = []
    for code, night in enumerate(("old", "new")):
        noisy_port(tree, night, check=unless("patch7-new"))
        runs.append(tree.build("demo/a", code=code).folder)
    own, caches = new_cache(), [new_cache() for _ in range(2)]
    with cluster(keys, caches, tmp_path) as (address, _):
        words = ["bisect", *runs, "--json", "--scheduler", address, "--shared-cache", tmp_path / "shared"]
        process = tree.start(*words, env={"HARNESS_CACHE": own})
        assert any(line.startswith("Trial 4") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert tree.finish(process).code == 130
        result = tree.run(*words, env={"HARNESS_CACHE": own})
    assert [cause["name"] for cause in result.json["cause"]] == ["patch-07"]
    assert result.stderr.count("kept from before") >= 4
    built = [bool(list(tmp_path.joinpath(cache).glob("v1/entries/trees/*"))) for cache in (own, *caches)]
    assert built == [False, True, True]
