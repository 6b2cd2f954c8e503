"""A Python project, and the pytest tests of any project."""

import posixpath
import re
import tomllib
from typing import Any, NamedTuple

import msgspec

from harness.errors import InputError
from harness.maintain.drafting.survey.model import SourceTree, Survey

_TEST_GROUPS = ("test", "tests", "testing", "dev")
# An import names no package, and a guessed name could be a stranger's. So only these are taken.
_IMPORTS = {"numpy": "numpy", "scipy": "scipy", "PIL": "pillow", "wgpu": "wgpu", "hypothesis": "hypothesis"}


class _Project(msgspec.Struct, rename="kebab"):
    name: str = ""
    version: str = ""
    optional_dependencies: dict[str, Any] = {}


class _BuildSystem(msgspec.Struct, rename="kebab"):
    build_backend: str = ""


class PyProject(msgspec.Struct, rename="kebab"):
    project: _Project = msgspec.field(default_factory=_Project)
    build_system: _BuildSystem = msgspec.field(default_factory=_BuildSystem)
    dependency_groups: dict[str, Any] = {}

    @property
    def drives_native_build(self) -> bool:
        return self.build_system.build_backend.startswith(("scikit_build_core", "mesonpy", "py_build_cmake"))


class PythonTests(NamedTuple):
    workdir: str  # the folder that holds them, or their own folder's parent
    folders: list[str]  # below it
    depends: list[str]


def read_pyproject(tree: SourceTree) -> PyProject:
    try:
        return msgspec.convert(tomllib.loads(tree.text("pyproject.toml")), PyProject)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"pyproject.toml: cannot be read: {error}") from None


def survey_python(tree: SourceTree, native: Survey | None) -> Survey:
    """`native` is that of the CMake or meson files which the project's backend runs."""
    project, survey = read_pyproject(tree).project, Survey(uses="python")
    survey.name, survey.version = project.name, project.version
    if native:
        survey.wanted, survey.compiles_shaders = native.wanted, native.compiles_shaders
    if native or tree.own(r".*\.(?:c|cc|cpp|cxx|pyx)"):
        survey.packages = ["g++", "python3-dev"]
    return survey


def find_python_tests(tree: SourceTree, *, is_installed: bool) -> PythonTests | None:
    """`is_installed` says that the project is built as a wheel, and so brings its own dependencies."""
    named = tree.own(r"(?:.*/)?(?:test_[^/]*|[^/]*_test)\.py")[:2000]
    texts = {name: text for name in named if re.search(r"^\s*(?:async )?def test", text := tree.text(name), re.M)}
    if not texts:
        return None
    homes = {found[0] if (found := re.match(r"(?:.*?/)??(?:tests?|testing)(?=/)", name)) else name for name in texts}
    workdir = posixpath.commonpath([posixpath.dirname(home) for home in homes])
    places = {"", workdir, *homes}
    lists = tree.own(r"(?:.*/)?(?:requirements[-_](?:tests?|dev)|(?:tests?|dev)[-_]requirements|requirements)\.txt")
    depends = [f"pypi:-r {name}" for name in lists if posixpath.dirname(name) in places and " " not in name]
    pyproject = read_pyproject(tree)
    if is_installed and (extras := [name for name in _TEST_GROUPS if name in pyproject.project.optional_dependencies]):
        depends = [f"pypi:.[{extras[0]}]"]
    elif groups := [name for name in _TEST_GROUPS if name in pyproject.dependency_groups]:
        depends = [f"pypi:--group {groups[0]}"]
    elif not depends:
        code = "\n".join(texts.values()) if is_installed else tree.texts(r".*\.py")
        imported = set(re.findall(r"^[ \t]*(?:import|from)[ \t]+(\w+)", code, re.MULTILINE)) - {pyproject.project.name}
        depends = [f"pypi:{package}" for module, package in _IMPORTS.items() if module in imported]
    return PythonTests(workdir, sorted(posixpath.relpath(home, workdir or ".") for home in homes), depends)
