import hashlib
import stat

import pytest

from tests.support.tree import distinfo, tarball

OLD, NEW = tarball({"a": "old"}), tarball({"a": "new"})
HASHES = [hashlib.sha256(data).hexdigest() for data in (OLD, NEW)]


@pytest.mark.parametrize("damage", ["", "<<<<<<< HEAD\n"], ids=["whole", "damaged"])
def test_new_bytes_under_an_old_name_are_refused_until_accepted(plain_tree, web, damage):
    before = damage + distinfo("a.tgz", OLD)
    folder = plain_tree.add("demo/a", f"source: {{url: '{web.add('/a.tgz', NEW)}'}}", files={"distinfo": before})
    said = plain_tree.run("makesum", "demo/a", code=1).stderr
    assert [words for words in (*HASHES, "--accept") if words not in said] == []
    assert (folder / "distinfo").read_text() == before
    plain_tree.run("makesum", "demo/a", "--accept")
    assert (folder / "distinfo").read_text().splitlines()[-2:] == distinfo("a.tgz", NEW).splitlines()[1:]
    assert plain_tree.run("makesum", "demo/a", "--json").json["ports"][0]["changed"] is False


def test_comments_stay_beside_what_they_describe(plain_tree, web):
    def lines(name, data):
        return distinfo(name, data).partition("\n")[2]

    form = "# checked against upstream's signature\n{}\n\n# the program\n{}# its data\n{}# the end\n"
    before = form.format("TIMESTAMP = 1", lines("a-1.tgz", OLD), lines("sub/data.tgz", OLD))
    source = f"source: [{{url: '{web.add('/a-2.tgz', NEW)}'}}, {{url: '{web.add('/data.tgz', OLD)}'}}]"
    folder = plain_tree.add("demo/a", source, files={"distinfo": before})
    stamp = plain_tree.run("makesum", "demo/a", "--json").json["ports"][0]["distinfo"]["timestamp"]
    after = form.format(f"TIMESTAMP = {stamp}", lines("a-2.tgz", NEW), lines("sub/data.tgz", OLD))
    assert (folder / "distinfo").read_text() == after


def test_an_update_is_refused_if_another_file_changed_under_its_name(plain_tree, web):
    web.add("/a-2.0.tgz", NEW)
    source = f"source: [{{url: '{web.url}/a-${{version}}.tgz'}}, {{url: '{web.add('/data.tgz', NEW)}'}}]"
    folder = plain_tree.add("demo/a", source, files={"distinfo": distinfo("data.tgz", OLD)})
    (folder / "recipe.yaml").chmod(0o600)
    before = {path: (path.read_bytes(), path.stat().st_mode) for path in folder.iterdir()}
    (port,) = plain_tree.run("outdated", "demo/a", "--update", "--to=2.0", "--json", code=1).json["ports"]
    assert [words for words in (*HASHES, "--accept") if words not in port["problem"]] == []
    assert {path: (path.read_bytes(), path.stat().st_mode) for path in folder.iterdir()} == before


def test_an_accepted_update_keeps_modes_and_links(tree, web):
    web.add("/2.0/a.tgz", NEW)
    source = f"source: {{url: '{web.url}/${{version}}/a.tgz'}}"
    folder = tree.add("demo/a", source, files={"distinfo": distinfo("a.tgz", OLD)})
    (folder / "recipe.yaml").rename(folder / "real.yaml")
    (folder / "recipe.yaml").symlink_to("real.yaml")
    for name in ("real.yaml", "distinfo"):
        (folder / name).chmod(0o600)
    result = tree.run("outdated", "demo/a", "--update", "--to=2.0", "--accept", "--json")
    assert result.json["ports"][0]["updated"]
    assert "version: 2.0" in (folder / "real.yaml").read_text()
    assert HASHES[1] in (folder / "distinfo").read_text()
    assert {stat.S_IMODE((folder / name).stat().st_mode) for name in ("real.yaml", "distinfo")} == {0o600}
