"""Resolution for a root that is not the host. No container is started."""

import functools
import hashlib
from types import SimpleNamespace

import pytest

from harness.errors import HostError, InputError, PortError
from harness.jail.foreign.target import Target
from harness.jail.providers import conda_solver, pypi_resolver
from harness.phases.prepare.source_text import source_text
from harness.recipe.python_project import PythonProject
from harness.recipe.tree import load_port
from harness.store.cache import Cache
from tests.depends.registries import MACHINE, wheel

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[MACHINE]
OLD, NEW = Target((3, 9, 2), (2, 31), ARCHITECTURE), Target((3, 14, 1), (2, 42), ARCHITECTURE)


@pytest.fixture
def chosen(tmp_path, registries):
    jail = SimpleNamespace(cache=Cache(tmp_path), base=SimpleNamespace(record=SimpleNamespace(name="base")))

    def choose(*wanted, target=NEW, resolver=pypi_resolver):
        return [f"{each.name.partition('/')[0]} {each.version}" for each in resolver.resolve(jail, target, wanted)]

    return choose


def test_wheels_are_chosen_for_the_roots_python_and_glibc(registries, chosen):
    registries.wheel(
        "app", "1", 'old; python_version < "3.10"', 'new; python_version >= "3.14"', 'fast; extra == "fast"'
    )
    registries.wheel("app", "2rc1")
    registries.publish(*wheel("app", "3"), "data-yanked")
    registries.wheel("old", "1")
    registries.wheel("old", "2", more="Requires-Python: >=3.10\n")
    registries.publish(*wheel("new", "1"), hashed=False)
    for version, tag in enumerate(
        ("cp39-abi3-manylinux2014_", "cp39-abi3-manylinux_2_39_", "cp314-cp314-musllinux_1_2_")
    ):
        registries.wheel("fast", str(version), tag=tag + MACHINE)
    assert chosen("app") == ["app 1", "new 1"]
    assert chosen("app[fast]") == ["app 1", "fast 1", "new 1"]
    assert chosen("app[fast]", target=OLD) == ["app 1", "fast 0", "old 1"]
    assert chosen("app==3") == ["app 3"] and chosen("app>1") == ["app 2rc1"]
    assert chosen("app", "--provided new", "-c fast<1", 'absent; sys_platform == "win32"') == ["app 1"]


def test_the_resolver_goes_back_and_obeys_constraints_and_hashes(registries, chosen, tmp_path, monkeypatch):
    for version in "12":
        registries.wheel("top", version, f"low=={version}")
        registries.wheel("low", version)
    assert chosen("top") == ["low 2", "top 2"]
    first = hashlib.sha256(wheel("low", "1")[1]).hexdigest()
    for limit in ("low<2", "-c low<2", f"low --hash=sha256:{first}"):
        assert chosen("top", limit) == ["low 1", "top 1"]
    (tmp_path / "constraints").write_text("# the user's own\nlow<2  # why\n")
    monkeypatch.setenv("PIP_CONSTRAINT", str(tmp_path / "constraints"))
    assert chosen("top") == ["low 1", "top 1"]


def test_what_cannot_be_had_is_explained_and_no_source_is_fetched(registries, chosen, web):
    registries.publish("source-1.tar.gz", b"never read")
    registries.wheel("user", "1", "source>=1")
    registries.wheel("windows", "1", tag="py3-none-win_amd64")
    registries.wheel("pointer", "1", f"thing @ {web.url}/private.whl")
    registries.wheel("a", "1", "b==1")
    registries.publish("torn-1-py3-none-any.whl", b"no zip file")
    for version in "12":
        registries.wheel("b", version)
    for wanted, words in {
        ("user",): r"source>=1 \(which user 1 needs\) exists only as a source distribution",
        ("windows",): "no wheel of windows is for Python 3.14.1 and glibc 2.42",
        ("nothing",): "no project for nothing",
        ("b>2",): "no version that meets b>2\n.*there are wheels of 2, 1",
        ("a", "b==2"): r"meets all of: .*b==1 \(which a 1 needs\)",
        ("pointer",): "needs thing from an address",
        ("torn",): "is not a valid wheel",
    }.items():
        with pytest.raises(PortError, match=words):
            chosen(*wanted)
    assert not [path for path, _ in web.requests if "tar.gz" in path or "private" in path]
    registries.wheel("swapped", "1")
    web.add("/files/swapped-1-py3-none-any.whl", b"other bytes")
    with pytest.raises(HostError, match="and the index lists"):
        chosen("swapped")


def test_conda_packages_are_chosen_for_the_roots_python_and_glibc(registries, chosen):
    registries.conda("tool", "1", "__glibc >=2.17", "_base")
    registries.conda("tool", "2", "__glibc >=2.39", "python")
    registries.conda("_base", "1")
    for version in ("3.14.0", "3.15.0"):
        registries.conda("python", version)
    assert chosen("tool", resolver=conda_solver) == ["python 3.14.0", "tool 2"]
    assert chosen("conda-forge::tool", target=OLD, resolver=conda_solver) == ["_base 1", "tool 1"]
    with pytest.raises(PortError, match=r"(?s)for Python 3.9.2 and glibc 2.31.*tool >=2"):
        chosen("tool>=2", target=OLD, resolver=conda_solver)
    with pytest.raises(InputError, match="is not valid"):
        chosen("tool >=>2", resolver=conda_solver)


def test_the_spellings_of_a_dependency(plain_tree):
    plain_tree.add("demo/a", "depends:\n  test:\n    - pypi: numpy>=2\n    - conda:glslang\n    - pypi:-r tests/r.txt")
    assert load_port(plain_tree.path, "demo/a").recipe.depends.test == (
        "conda:glslang",
        "pypi:-r tests/r.txt",
        "pypi:numpy>=2",
    )
    for name, words in {
        '"pypi:x @ file:///etc/passwd"': "names an address",
        '"pypi:--index-url x"': "is not a requirement",
        '"conda:other::x"': "only from conda-forge",
        '"conda:x[channel=other]"': "only from conda-forge",
        "pypi:numpy>=1,<2": "quote one that holds",
    }.items():
        for place in (f"depends: {{run: [{name}]}}", f"tests: [{{name: a, script: x, depends: [{name}]}}]"):
            plain_tree.add("demo/a", place)
            with pytest.raises(InputError, match=rf"(?s)recipe.yaml:3:.*{words}"):
                load_port(plain_tree.path, "demo/a")


def test_the_requirements_that_a_project_lists():
    files = {
        "pyproject.toml": """
            dependency-groups = {dev = ["ruff", {include-group = "Test"}], test = ["My_App[gpu]"]}
            [project]
            name = "my-app"
            optional-dependencies = {gpu = ["wgpu"], all = ["my-app[gpu,all]", "rich"]}
        """,
        "tests/r.txt": f"# why\n-r ../base.txt\n-c limits.txt\n-e .[gpu]\npytest >= 8 \\\n  --hash=sha256:{'a' * 64}  # note\n",
        "base.txt": "-r tests/r.txt\nnumpy",
        "tests/limits.txt": "numpy<3",
        "secret": "\nTOKEN=hunter2",
        "index.txt": "--extra-index-url https://example.org/simple",
    }
    project = PythonProject(files.get)
    assert project.expand(["gcc", "pypi:.[all]"]) == ["gcc", "pypi:wgpu", "pypi:rich"]
    assert project.expand(["pypi:--group dev"]) == ["pypi:ruff", "pypi:wgpu"]
    listed = ["numpy", "-c numpy<3", "wgpu", f"pytest>=8 --hash=sha256:{'a' * 64}"]
    assert project.expand(["pypi:-r tests/r.txt"]) == [f"pypi:{line}" for line in listed]
    for name, words in {
        "-r secret": "secret:2: the line is not a requirement",
        "-r index.txt": "index.txt:1: this option is not supported",
        "-r ../x": "the source has no file",
        ".[gpus]": 'did you mean "gpu"',
    }.items():
        with pytest.raises(InputError, match=words) as raised:
            project.expand([f"pypi:{name}"])
        assert "hunter2" not in str(raised.value)
    built = PythonProject({}.get, ["numpy", "pytest; extra == 'test'"])
    assert built.build_requirements() == ["setuptools"] and built.run_requirements() == ["numpy"]
    assert built.expand(["pypi:.[test]"]) == ['pypi:pytest; os_name == "posix"']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_requirements_file_as_people_save_it(plain_tree, encoding):
    """PowerShell's `pip freeze >` writes UTF-16."""
    plain_tree.add("demo/a", files={"src/r.txt": "numpy>=2 \\\r\n\t,<3 \r\n\r\nwgpu\t# ä".encode(encoding)})
    project = PythonProject(functools.partial(source_text, load_port(plain_tree.path, "demo/a"), None))
    assert project.expand(["pypi:-r r.txt"]) == ["pypi:numpy<3,>=2", "pypi:wgpu"]
