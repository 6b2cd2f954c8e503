"""The `tests` of a drafted recipe, from what the source shows of its own tests."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness.store.files import walk

_MOST_FILES, _MOST_BYTES = 2000, 1 << 18
_FOREIGN = re.compile(r"(?:^|/)(?:subprojects|third[_-]?party|3rd[_-]?party|extern(?:al)?|vendor|deps)/", re.IGNORECASE)
_FRAMEWORKS = {"gtest": r"gtest/gtest\.h", "catch2": r"catch2/|catch(?:_amalgamated)?\.hpp", "doctest": r"doctest\.h"}
_VULKAN = "    # vulkan: required # if its tests use Vulkan\n"


class _Driver(NamedTuple):
    """A build system that runs tests."""

    runner: str
    files: str
    declares: str
    switch: str  # an option that leaves the tests out by default; its groups are the name and the kind
    turned_on: Callable[[re.Match[str]], str]


_DRIVERS = {
    "meson": _Driver(
        "meson",
        r"meson(?:\.build|\.options|_options\.txt)",
        r"^\s*test\s*\(",
        r"^\s*option\s*\(\s*'((?:build|enable|with)?[-_]?tests?)'(?:'[^']*'|[^)'])*?value\s*:\s*(false|'disabled')",
        lambda found: f"-D{found[1]}={'true' if found[2] == 'false' else 'enabled'}",
    ),
    "cmake": _Driver(
        "ctest",
        r"CMakeLists\.txt",
        r"(?i)^\s*(?:add_test|gtest_add_tests|(?:gtest|catch|doctest)_discover_tests)\s*\(",
        r'(?i)^\s*option\s*\(\s*((?:[a-z0-9]+_){0,2}TEST(?:S|ING))\s+"[^"]*"\s*(OFF)?\s*\)',
        lambda found: f"-D{found[1]}=ON",
    ),
}


def drafted_tests(name: str, source: Path, uses: str | None) -> str:
    """A suite that cannot be told in full is a comment."""
    if driver := _DRIVERS.get(uses or ""):
        text = _text_of(source, rf"(?:.*/)?{driver.files}")
        if re.search(driver.declares, text, re.MULTILINE):
            switch = re.search(driver.switch, text, re.MULTILINE)
            configure = f"configure:\n  args: [{driver.turned_on(switch)}]\n" if switch else ""
            return f"{configure}tests:\n  - name: upstream\n    runner: {driver.runner}\n{_VULKAN}"
    text = _text_of(source, r"(?i).*test.*\.(?:cpp|cc|cxx|h|hpp)")
    for runner, header in _FRAMEWORKS.items():
        if re.search(rf'^\s*#\s*include\s*[<"][\w/.]*(?:{header})', text, re.MULTILINE):
            home = "$BUILDDIR" if uses in _DRIVERS else "$WRKSRC"
            return f"\n# tests:\n#   - name: upstream\n#     runner: {runner}\n#     script: {home}/THE-TEST-PROGRAM\n"
    return f"\n# tests:\n#   - name: smoke\n#     script: {name} --version\n"


def _text_of(source: Path, pattern: str) -> str:
    """The project's own files of that name, together."""
    own = (entry for name, entry in walk(source) if re.fullmatch(pattern, name) and not _FOREIGN.search(name))
    texts = []
    for entry in [entry for entry in own if entry.is_file(follow_symlinks=False)][:_MOST_FILES]:
        with open(entry, "rb") as file:
            texts.append(file.read(_MOST_BYTES).decode("utf-8-sig", "replace"))
    return "\n".join(texts)
