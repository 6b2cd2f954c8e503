"""Which build system a source tree has."""

from harness.maintain.drafting.survey.cmake import survey_cmake
from harness.maintain.drafting.survey.make import survey_make
from harness.maintain.drafting.survey.meson import survey_meson
from harness.maintain.drafting.survey.model import SourceTree, Survey
from harness.maintain.drafting.survey.python import find_python_tests, read_pyproject, survey_python


def survey_tree(tree: SourceTree) -> Survey:
    """CMake and meson come before a Python package that only binds what they build, and that before a Makefile."""
    pyproject, native = read_pyproject(tree), None
    if "CMakeLists.txt" in tree.names:
        native = survey_cmake(tree, has_python_tests=find_python_tests(tree, is_installed=False) is not None)
    elif "meson.build" in tree.names:
        native = survey_meson(tree)
    if native and not pyproject.drives_native_build:
        return native
    if pyproject.project.name or pyproject.build_system.build_backend or "setup.py" in tree.names:
        return survey_python(tree, native)
    if {"configure.ac", "configure"} & tree.names:
        return survey_make(tree, "autotools")
    return survey_make(tree, "make") if {"GNUmakefile", "Makefile", "makefile"} & tree.names else Survey()
