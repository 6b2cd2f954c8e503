"""Workers that come and go during a run."""

import pytest
from distributed import LocalCluster

from harness import Workspace
from harness.maintain.host.keys import make_keys
from harness.runs.schedule import cluster


@pytest.fixture
def build(tree, tmp_path, monkeypatch):
    """Builds on a cluster that starts with one worker, and has `workers` from its first task on."""
    make_keys(tmp_path / "keys")
    monkeypatch.setenv("HARNESS_KEYS", str(tmp_path / "keys"))
    monkeypatch.setenv("HARNESS_CACHE", str(tree.cache.parent))
    tree.add("demo/a", "tests: [{name: one, script: 'true'}, {name: two, script: 'true'}]")
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    run_tasks = cluster.Cluster._run

    def build(workers):
        def scaled_first(self, *args):
            local.scale(workers)
            local.sync(local._correct_state)
            return run_tasks(self, *args)

        monkeypatch.setattr(cluster.Cluster, "_run", scaled_first)
        with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback) as local:
            ports = Workspace(tree.path, engine="bwrap", shared_cache=tmp_path / "shared")
            return ports.build("demo/a", scheduler=local.scheduler_address)

    return build


def test_a_worker_that_comes_late_gets_a_shard(build, tree):
    run = build(workers=2)
    assert (run.outcome, len(run.ports[0].tests)) == ("pass", 2)
    assert sorted(path.name for path in tree.path.glob("logs/latest/shards/*")) == ["1", "2"]


def test_the_run_ends_when_the_last_worker_has_left(build, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    failure = build(workers=0).ports[0].failure
    assert ("has no worker" in failure.message, failure.host_fault) == (True, True)
