"""A workspace means the same runs and ports however they are named, and refuses by name what it cannot use."""

import pytest

from harness import InputError, Workspace
from harness.maintain.reproducing import reproduce
from tests.support.inprocess import InProcessWorkspace


@pytest.fixture
def workspace(plain_tree, tmp_path):
    plain_tree.add("demo/a", "options: {LOUD: {}}", "tests: [{name: s, list: seq 3, script: 'true'}]")
    return InProcessWorkspace(plain_tree.path, plain_tree.cache.parent, logs=tmp_path / "elsewhere")


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda ports: ports.compare("latest", "latest", ignore="warning"), "ignore"),
        (lambda ports: ports.report(fail_on="any"), "fail_on"),
        (lambda ports: ports.merge("shards"), "shards"),
        (lambda ports: ports.reproduce("demo/a", options={"LOUD": "OFF"}), "options"),
        (lambda ports: ports.build(keywords=["caf\udce9"]), "keywords"),
    ],
)
def test_an_argument_that_would_be_misread_is_refused(workspace, call, name):
    workspace.build()
    with pytest.raises(InputError, match=f"wrong argument.*{name}"):
        call(workspace)


def test_a_port_may_be_given_as_the_path_of_its_folder(workspace):
    folder = workspace.tree / "recipes/demo/a"
    assert [workspace.build(given).wanted for given in (folder, [folder])] == [("demo/a",)] * 2


def test_runs_are_found_by_name_in_the_workspaces_own_logs(workspace, monkeypatch):
    shards = [workspace.test(shard=(index, 2)).id for index in (1, 2)]
    assert len(workspace.merge(shards).ports[0].tests) == 3

    def rebuild(request, *_, **__):
        assert request.logs.parent == workspace.logs
        return workspace._read(shards[0])

    monkeypatch.setattr(reproduce, "rebuild", rebuild)  # its process would have no in-process engine
    assert workspace.reproduce("latest").reproducible
    assert not (workspace.tree / "logs").exists()


def test_a_workspace_stays_with_the_tree_that_it_was_made_in(plain_tree, tmp_path, monkeypatch):
    monkeypatch.chdir(plain_tree.path)
    workspace = Workspace()
    monkeypatch.chdir(tmp_path)
    assert (workspace.tree, workspace.logs) == (plain_tree.path, plain_tree.path / "logs")
