import json

import jsonschema
import pytest
import yaml

from harness.errors import InputError
from harness.recipe.graph import load_graph
from harness.recipe.plist import read_plist
from harness.recipe.tree import load_port, origins
from harness.suites.baseline import load_baseline
from tests.support.tree import TOP, Tree, write

HEAD = "name: a\nversion: 1\n"
BAD = {
    "unknown key": (HEAD + "depend: {}\n", '3:1: unknown key "depend"', 'did you mean "depends"?'),
    "duplicate key": (HEAD + "name: b\n", '3:1: duplicate key "name"', "line 1"),
    "missing key": ("name: a\n", 'lacks the key "version"', "add `version:`"),
    "tab": (HEAD + "build:\n\tscript: x\n", "4:1:", "spaces"),
    "wrong kind": (HEAD + "build: make\n", '3:8: "build" needs keys with values', "key: value"),
    "bad choice": (HEAD + "uses: cmak\n", '3:7: "cmak" is not valid', '"cmake"'),
    "name with a path": ("name: ../a\nversion: 1\n", '1:7: "../a" is not valid', "lower-case"),
    "version with a path": ("name: a\nversion: 1/../../x\n", "2:10:", "a digit"),
    "source leaves": (HEAD + "source: [{path: ../b}]\n", "3:17:", "relative path"),
    "two kinds": (HEAD + "source: [{path: a, pypi: b}]\n", "exactly one kind", "one of"),
    "unpinned git": (HEAD + "source: [{git: 'http://a.invalid/b'}]\n", "pinned commit", "commit:"),
    "no reason": (HEAD + "tests: [{name: t, script: x, drivers: {lavapipe: ''}}]\n", "needs a reason", "why"),
    "python tag": (HEAD + "comment: !!python/name:os.system ''\n", "unknown tag", "quote"),
    "empty": ("", "1:1: the file is empty", "keys"),
    "unknown check": (HEAD + "qa: {rpth: why}\n", 'unknown check "rpth"', '"rpath"'),
}


@pytest.mark.parametrize(("text", "message", "hint"), BAD.values(), ids=list(BAD))
def test_a_bad_recipe_gets_its_place_and_a_hint(plain_tree, text, message, hint):
    write(plain_tree.path, {"recipes/demo/a/recipe.yaml": text})
    error = plain_tree.build("demo/a", code=2).json["error"]
    assert error["message"].startswith("recipes/demo/a/recipe.yaml:")
    assert message in error["message"]
    assert hint in error["hint"]


def test_scalars_keep_their_spelling(plain_tree):
    plain_tree.add("demo/a", "name: a\nversion: 1.10\nenv: {A: ON, B: no, C: 020, D: 'v${version}'}")
    assert load_port(plain_tree.path, "demo/a").recipe.env == {"A": "ON", "B": "no", "C": "020", "D": "v1.10"}


@pytest.mark.parametrize(
    "text",
    [
        "env: &a {A: b}\nbuild: &b {env: {<<: [*a, *a]}}\ntests: " + "[" * 5000,
        "comment: &x0 "
        + "x" * 1000
        + "\nbuild: {args: &x1 ["
        + "*x0," * 3000
        + "]}\ntests: ["
        + "{name: t, script: x, args: *x1}," * 3000
        + "]",
        "env: &a {<<: *a}",
        "comment: " + "x" * (5 << 20),
    ],
    ids=["deep", "aliases", "cycle", "large"],
)
def test_yaml_that_expands_without_bound_is_refused(plain_tree, text):
    plain_tree.add("demo/a", text)
    with pytest.raises(InputError, match=r"nested more|nesting depth|expands too far|larger than"):
        load_port(plain_tree.path, "demo/a")


SAVED = {
    "BOM": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no last line feed": lambda text: text.rstrip().encode(),
}
FILES = {
    "recipe.yaml": "name: a\nversion: 1.0\ncomment: déjà vu\noptions:\n  X: {default: yes}\n",
    "distinfo": f"TIMESTAMP = 12\nSHA256 (é.tgz) = {'a' * 64}\nSIZE (é.tgz) = 3\n",
    "pkg-plist": "bin/é\n%%X%%lib/x\n%%NO_X%%lib/y\n@dir share/a\n",
    "baselines/all-fails.txt": "s/a(b,c),Fail\n",
}


@pytest.mark.parametrize("save", SAVED.values(), ids=list(SAVED))
def test_files_as_people_save_them_read_as_clean_ones(plain_tree, save):
    def read(files):
        write(plain_tree.path / "recipes/demo/a", files)
        port = load_port(plain_tree.path, "demo/a")
        return port, read_plist(port, "amd64"), load_baseline(port.folder, None)

    clean = read(FILES)
    assert clean[1] == (("bin/é", "lib/x"), ("share/a",))
    assert read({name: save(text) for name, text in FILES.items()}) == clean


def test_a_cycle_is_shown(plain_tree):
    for one, other in ("ab", "bc", "ca"):
        plain_tree.add(f"demo/{one}", f"depends: {{build: [demo/{other}]}}")
    with pytest.raises(InputError, match="demo/a -> demo/b -> demo/c -> demo/a"):
        load_graph(plain_tree.path, ["demo/a"])


def test_a_link_cannot_show_a_recipe_the_hosts_files(plain_tree, tmp_path):
    (plain_tree.add("demo/a") / "files").symlink_to(tmp_path)
    assert "a link that leaves the port's folder" in plain_tree.run("build", "demo/a", code=2).stderr


def test_the_shipped_ports_are_clean_and_fit_the_published_schema(tmp_path):
    shipped = Tree(TOP, {"HARNESS_CACHE": str(tmp_path)})
    assert "0 errors, 0 warnings" in shipped.run("lint", "--strict").stdout
    schema = shipped.run("lint", "--schema").json
    assert schema == json.loads((TOP / "docs/recipe.schema.json").read_text())
    for origin in origins(TOP):
        text = (TOP / "recipes" / origin / "recipe.yaml").read_text()
        jsonschema.validate(yaml.safe_load(text.replace(" on:", ' "on":').replace(" off:", ' "off":')), schema)
    with pytest.raises(jsonschema.ValidationError, match="depend"):
        jsonschema.validate({"name": "a", "version": 1, "depend": {}}, schema)


def test_lint_reports_every_port(plain_tree):
    plain_tree.add("demo/a", "uses: nothing")
    plain_tree.add("demo/b", "source: [{url: 'http://a.invalid/b.tgz'}]")
    plain_tree.add("demo/c", patches={"fix.diff": ""})
    remarks = [(r["origin"], r["severity"]) for r in plain_tree.run("lint", "--json", code=2).json["remarks"]]
    assert remarks == [("demo/a", "error"), ("demo/b", "error"), ("demo/c", "warning"), ("demo/c", "warning")]
