"""The secret in an address reaches no output, wherever the address stands and however it is spelt."""

import subprocess

import pytest

from harness import HarnessError
from harness.recipe.public import public_port, public_text
from harness.recipe.tree import load_port
from tests.support.tree import write

URL = "https://me:SECRET@example.org/a.tgz"


def outputs(folder):
    for path in (path for path in folder.rglob("*") if path.is_file()):
        yield path.read_bytes()
        if path.suffix == ".deb":
            yield subprocess.run(["dpkg-deb", "--ctrl-tarfile", path], capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    "part",
    [
        "source: [{url: https://example.org/a.tgz?private_token=SECRET}]",
        f"source: [{{url: {URL}?ref=v1, extract: false}}]",
        f"comment:\ta tab\nsource: [{{url: '{URL}'}}]",
        f"comment: größer 😀\nsource:\n- url: >-\n    {URL}\n  extract: false",
        "source: [{url: 'https://example.org/a.tgz?t=SECRET0123456789${name}'}]",
        "source: [{url: 'https://me:SECRET@example.org/${version}/a.tgz'}]",
        f"www: {URL}",
    ],
)
def test_the_runs_copy_of_a_recipe_lacks_the_secret_and_says_the_same(plain_tree, part):
    folder = plain_tree.add("demo/a", part)
    port = load_port(plain_tree.path, "demo/a")
    assert "SECRET" not in public_text(port)
    write(folder, {"recipe.yaml": public_text(port)})
    assert load_port(plain_tree.path, "demo/a").recipe == public_port(port).recipe


def test_a_home_pages_secret_does_not_reach_the_package(plain_tree, workspace):
    plain_tree.add("demo/a", "www: https://example.org/a?private_token=SECRET")
    run = workspace.build()
    assert "Homepage: https://example.org/a\n" in run.ports[0].package.control
    assert [text for text in outputs(workspace.logs) if b"SECRET" in text] == []


def test_the_file_that_a_recipe_links_to_is_no_part_of_the_source(plain_tree, workspace):
    folder = plain_tree.add("demo/a", f"source: [{{path: .}}]  # {URL}")
    (folder / "recipe.yaml").rename(folder / "real.yaml")
    (folder / "recipe.yaml").symlink_to("real.yaml")
    assert workspace.build().outcome == "pass"
    assert [text for text in outputs(workspace.logs) if b"SECRET" in text] == []


@pytest.mark.parametrize("part", [f"source: [{{github: '{URL}'}}]", f"source:\n- url {URL}:"])
def test_an_error_in_a_recipe_does_not_quote_the_secret(plain_tree, part):
    plain_tree.add("demo/a", part)
    said = plain_tree.run("build", "demo/a", "--json", code=2, env={"GITHUB_ACTIONS": "true"}).text
    assert ("example.org" in said, "SECRET" in said) == (True, False)


@pytest.mark.parametrize("method", ["record", "report", "reproduce", "build"])
def test_an_error_about_an_argument_does_not_quote_the_secret(workspace, method):
    with pytest.raises(HarnessError, match=r"example\.org") as caught:
        getattr(workspace, method)(URL)
    assert "SECRET" not in f"{caught.value} {caught.value!r}"


def test_a_nights_summary_does_not_quote_the_secret_of_an_address_that_it_cannot_read(plain_tree, workspace):
    plain_tree.add("demo/a")
    summary = workspace.nightly(previous=URL.replace("https", "ftp")).summary.read_text()
    assert ("example.org" in summary, "SECRET" in summary) == (True, False)
