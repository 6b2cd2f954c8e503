import hashlib

from tests.support.tree import STAGE_OUT, tarball


def test_a_hash_in_the_recipe_needs_no_distinfo_and_moves_only_when_asked(tree, web):
    first, changed, second = (tarball({"out": word}) for word in ("first", "changed", "second"))
    hashes = [hashlib.sha256(data).hexdigest() for data in (first, changed, second)]
    web.add("/a-1.0.tgz", changed, first, changed)
    web.add("/a-2.0.tgz", second)
    web.add("/", b'<a href="a-1.0.tgz"><a href="a-2.0.tgz">')
    source = f"source:\n  - url: {web.url}/a-${{version}}.tgz\n    sha256: {hashes[0].upper()}  # mine"
    folder = tree.add("demo/a", source, STAGE_OUT)
    assert f"has {hashes[0]}, the file {hashes[1]}" in tree.build("demo/a", code=1).port()["failure"]["message"]
    assert tree.build("demo/a").installed("share/a/out") == "first"

    assert "has other content" in tree.run("makesum", "demo/a", code=1).stderr
    tree.run("makesum", "demo/a", "--accept")
    assert f"sha256: {hashes[1]}  # mine" in (folder / "recipe.yaml").read_text()
    tree.run("outdated", "demo/a", "--update", code=None)
    assert f"sha256: {hashes[2]}  # mine" in (folder / "recipe.yaml").read_text()
    assert not (folder / "distinfo").exists()
