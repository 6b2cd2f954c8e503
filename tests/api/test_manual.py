"""The page on Python, run as its reader would."""

import inspect
import re
import sys

import harness
from harness.api.bisecting import BisectOptions
from harness.api.listing import ListOptions
from harness.api.mutating import MutateOptions
from harness.api.night_work import NightOptions
from harness.api.running import RunOptions
from harness.phases.progress import ResultObserver
from tests.support.tree import TOP, Tree, distinfo, tarball

PAGE = (TOP / "docs/python.md").read_text()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def test_the_examples_run_on_the_manuals_own_port(tree, web, tmp_path):
    data = tarball({"hello.c": "int main(void) { return 0; }\n"}, "hello-1.10")
    web.add("/hello-1.10.tar.gz", data)
    recipe = blocks((TOP / "docs/recipes.md").read_text(), "yaml")[0].replace("https://example.org", web.url)
    ports = Tree(tmp_path / "my-ports", tree.env, [sys.executable, "-c"])
    ports.add("misc/hello", recipe, files={"distinfo": distinfo("hello-1.10.tar.gz", data)})
    ran = ports.run("\n".join(blocks(PAGE, "python")), cwd=tmp_path)
    assert ran.stderr == ""
    lines = ran.stdout.splitlines()
    assert (tmp_path / lines[0]).read_bytes().startswith(b"!<arch>")
    assert lines[1].startswith("failed in build: ")
    assert lines[2].startswith("misc/hello cached")
    assert lines[3].startswith("regression outcome")
    assert re.search(r"(?m)^line \d+: .*missing\.c", ran.stdout)
    assert 'did you mean "misc/hello"' in ran.stdout
    assert lines[-1] == "misc/hello is green"


def test_the_page_names_all_that_is_exported_and_no_argument_that_does_not_exist():
    assert [name for name in harness.__all__ if f"`{name}`" not in PAGE or not getattr(harness, name)] == []
    calls = re.findall(r"`(\w+)\(([^`)]*)\)`", PAGE)
    assert len(calls) > 10
    for method, arguments in calls:
        owner = harness.Workspace if hasattr(harness.Workspace, method) else ResultObserver
        parameters = inspect.signature(getattr(owner, method)).parameters
        options = {"run": RunOptions, "bisect": BisectOptions, "runs": ListOptions, "nightly": NightOptions}.get(method)
        options = MutateOptions if method in ("mutate", "trim") else options
        known = parameters.keys() | (options.__annotations__.keys() if options else set())
        assert {name.strip("*=") for name in arguments.split(", ")} <= known, method
