"""What a worker is sent, and what it is told."""

import pickle

import pytest
import zstandard
from distributed import Client, LocalCluster

from harness import Workspace
from harness.maintain.host.keys import make_keys
from tests.support.tree import STAGE_OUT, C, distinfo, tarball


@pytest.fixture
def cluster(tree, tmp_path, monkeypatch):
    """One worker, in this process. It takes its cache from HARNESS_CACHE."""
    make_keys(tmp_path / "keys")
    monkeypatch.setenv("HARNESS_KEYS", tree.env.setdefault("HARNESS_KEYS", str(tmp_path / "keys")))
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback) as local:
        yield local.scheduler_address


def test_a_worker_gets_no_secret_of_a_source(tree, web, cluster, new_cache, tmp_path, monkeypatch):
    data, sent, submit = tarball({"out": "upstream\n"}), [], Client.submit
    url = web.add("/a.tgz?token=s3cr3t-token", data).replace("://", "://me:s3cr3t-word@")
    tree.add("demo/a", f"source: [{{url: '{url}'}}]", STAGE_OUT, files={"distinfo": distinfo("a.tgz", data)})

    def watched(client, task, plan, files, environment, **more):
        sent.append(pickle.dumps((plan, environment)) + zstandard.ZstdDecompressor().stream_reader(files).read())
        return submit(client, task, plan, files, environment, **more)

    monkeypatch.setattr(Client, "submit", watched)
    monkeypatch.setenv("HARNESS_CACHE", new_cache())
    ports = Workspace(tree.path, cache_folder=tree.cache.parent, engine="bwrap", shared_cache=tmp_path / "shared")
    assert ports.build("demo/a", scheduler=cluster).outcome == "pass"
    assert [(b"/a.tgz" in task, b"s3cr3t" in task) for task in sent] == [(True, False)]
    assert len(web.requests) == 1


def test_offline_holds_for_the_workers_too(tree, cluster, new_cache, tmp_path, monkeypatch):
    tree.add("demo/a", C)
    tree.build("demo/a")
    monkeypatch.setenv("HARNESS_CACHE", new_cache(private=True))  # it lacks the compiler's packages
    flags = ("--force", "--offline", "--scheduler", cluster, "--shared-cache", tmp_path / "shared")
    assert "--offline" in str(tree.build("demo/a", *flags, code=3).port()["failure"])
