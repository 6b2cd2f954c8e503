"""Packages of PyPI and conda-forge in real builds and tests, and the locks that pin them."""

import inspect
import json
import subprocess
import zipfile

import pytest

from harness.jail.foreign.renewal import renew_choices
from harness.store.cache import Cache
from tests.depends import registries as helpers
from tests.depends.registries import PLACEHOLDER
from tests.support.tree import STAGE_OUT, write

USES_BOTH = """
    depends: {build: [pypi:maker, conda:tool], run: [pypi:runtime]}
    build:
      script: (maker; tool; cat "$PKG_CONFIG_PATH/tool.pc") > out
    tests:
      - name: sees
        depends: [conda:pure]
        env: {PYTHONPATH: /nowhere}
        script: |
          python3 -c 'import runtime, helper, pure'
          if command -v maker; then exit 1; fi
          case $LD_LIBRARY_PATH in */usr/lib/*-linux-gnu:"$CONDA_PREFIX/lib"*) ;; *) exit 1;; esac
"""


@pytest.fixture
def both(registries, tree):
    registries.wheel("maker", "1")
    registries.wheel("runtime", "1", "helper")
    registries.wheel("helper", "1")
    registries.conda("tool", "1", files={"bin/tool": f"#!/bin/sh\necho {PLACEHOLDER}", "lib/pkgconfig/tool.pc": "pc\n"})
    for minor in range(11, 16):  # its program must not take the place of the root's
        registries.conda("python", f"3.{minor}.0", files={"bin/python3": "#!/bin/sh\nexit 1"})
    registries.conda("pure", "1", "python", files={"site-packages/pure.py": ""}, noarch=True)
    return tree.add("demo/a", USES_BOTH, STAGE_OUT)


def renew(tree):
    renew_choices(Cache(tree.cache.parent), "trixie")


def test_they_are_fetched_pinned_remembered_and_locked(tree, registries, both, web):
    tree.build("demo/a", "--until=fetch")
    web.requests.clear()
    first = tree.build("demo/a")
    assert first.installed("share/a/out") == "maker 1\n/opt/depends/conda\npc\n" and first.statuses() == {
        "sees": "Pass"
    }
    assert not web.requests
    parts = json.loads((first.folder / first.port()["package"]["sbom"]).read_text())["components"]
    scopes = {part["purl"].partition("?")[0]: part["scope"] for part in parts if "pkg:deb" not in part["purl"]}
    assert scopes == {
        "pkg:pypi/maker@1": "excluded",
        "pkg:conda/tool@1": "excluded",
        "pkg:pypi/runtime@1": "required",
        "pkg:pypi/helper@1": "required",
    }
    control = first.port()["package"]["control"]
    assert "Depends:" not in control and 'Harness-Requires: ["pypi:runtime"]' in control

    tree.run("lock", "demo/a")
    assert web.url not in (both / "recipe.lock").read_text()
    registries.wheel("maker", "2")
    registries.conda("pure", "2", "python", files={"site-packages/pure.py": "broken("}, noarch=True)
    assert tree.build("demo/a", "--offline").port()["status"] == "cached"
    renew(tree)
    newer = tree.build("demo/a", code=1)
    assert newer.port()["reason"].startswith("maker/pypi 1 -> 2")
    assert {"maker/pypi 1 -> 2", "pure/conda-forge 1 -> 2"} == set(newer.port()["drift"])
    assert "pure/conda-forge 1 -> 2" in tree.run("diff", first.folder, newer.folder, code=None).text
    locked = tree.build("demo/a", "--locked", "--offline")
    assert locked.port()["key"] == first.port()["key"] and locked.port()["drift"] == []

    tree.edit("recipes/demo/a/recipe.yaml", "[conda:pure]", "[conda:pure, pypi:maker]")
    failure = tree.build("demo/a", "--locked", code=2).port()["failure"]
    assert "does not pin what the run needs for the test dependencies from pypi" in failure["message"]
    assert "harness lock demo/a" in failure["hint"]


@pytest.mark.long
@pytest.mark.parametrize("name", ["docker", "none"])
def test_they_serve_under_the_other_engines(tree, both, docker_client, name):
    result = tree.build("demo/a", "--engine", name)
    assert result.installed("share/a/out").startswith("maker 1\n") and result.statuses() == {"sees": "Pass"}


BACKEND = f"""
import io, pathlib, zipfile
{inspect.getsource(helpers.wheel)}
def build_wheel(folder, config_settings=None, metadata_directory=None):
    files = {{"app/__init__.py": pathlib.Path("app/__init__.py").read_text() + f"WORD = {{config_settings['word']!r}}"}}
    name, data = wheel("app", "1", "runtime", 'plugin; extra == "test"', files=files)
    pathlib.Path(folder, name).write_bytes(data)
    return name
"""
PYPROJECT = """[build-system]\r
requires = ["backend"]\r
build-backend = "backend"\r
[project]\r
name = "app"\r
dynamic = ["version", "dependencies", "optional-dependencies"]\r
"""
PROJECT = """
uses: python
configure: {args: [-Cword=two words]}
depends: {test: ["pypi:.[test]"]}
tests:
  - name: imports
    script: python3 -c 'import app, plugin, runtime; assert (app.WORD, runtime.VERSION) == ("two words", "1")'
"""


def test_a_python_project_builds_a_wheel_and_uses_its_lock(tree, registries, tmp_path):
    registries.wheel("backend", "1", files={"backend/__init__.py": BACKEND})
    registries.wheel("runtime", "1")
    registries.wheel("plugin", "1", "app")
    tree.path = tmp_path / "app"
    write(tree.path, {"harness.yaml": PROJECT, "pyproject.toml": PYPROJECT, "app/__init__.py": ""})
    subprocess.run(["git", "init", "-q"], cwd=tree.path, check=True)
    subprocess.run(["git", "add", "."], cwd=tree.path, check=True)
    tree.run("lock")
    registries.wheel("runtime", "2")
    renew(tree)
    result = tree.build()
    package = result.port()["package"]
    assert result.statuses() == {"imports": "Pass"} and result.port()["drift"] == []
    assert (
        "app/__init__.py"
        in zipfile.ZipFile(tree.path / ".harness/logs" / result.json["id"] / package["wheel"]).namelist()
    )
    assert "bin/app" in package["files"]
    assert 'Depends: python3, python3.13\nHarness-Requires: ["pypi:runtime"]\n' in package["control"]
    assert tree.build("--no-lock", code=1).port()["drift"] == ["runtime/pypi 1 -> 2"]

    tree.edit("harness.yaml", '"pypi:.[test]"', '"pypi:.[test]", pypi:runtime<2')
    assert tree.build().port()["drift"] == ["not pinned: the test dependencies from pypi; run `harness lock`"]
    (tree.path / "harness.lock").rename(tmp_path / "elsewhere")
    (tree.path / "harness.lock").symlink_to(tmp_path / "elsewhere")
    for command in ("build", "lock"):
        assert "harness.lock: is a link" in tree.run(command, code=2).text
