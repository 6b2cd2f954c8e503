import ast
import importlib.util
import re
import sys

import pytest

from tests.support.tree import TOP

ORDER = re.findall(r"^\| `(\w+)` \|", (TOP / "docs/architecture.md").read_text().partition("## ")[0], re.MULTILINE)
# What the jail has besides Python's own modules.
IN_THE_JAIL = {"vulkan", "numpy", "pytest", "installer", "rattler"}


def imports(path, top=TOP):
    """Whole names, also of relative imports."""
    package = ".".join(path.relative_to(top).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def upward_imports(top):
    later = {package: ORDER[position + 1 :] for position, package in enumerate(ORDER)}
    files = [(path, later[package]) for package in ORDER for path in (top / "harness" / package).rglob("*.py")]
    files += [(path, ORDER) for path in top.glob("harness/[a-z]*.py")]
    return [
        f"{path.relative_to(top)} imports {name}"
        for path, forbidden in files
        for name in imports(path, top)
        if name.startswith("harness.") and name.split(".")[1] in forbidden
    ]


def test_a_package_imports_only_those_above_it_in_the_manuals_table():
    assert upward_imports(TOP) == []
    assert {path.parent.name for path in TOP.glob("harness/*/__init__.py")} == {*ORDER, "guest"}


@pytest.mark.parametrize("line", ["from ...runs import run", "from ... import runs", "import harness.runs.run"])
def test_an_upward_import_is_seen_however_it_is_spelt(tmp_path, line):
    (path := tmp_path / "harness/store/inner/a.py").parent.mkdir(parents=True)
    path.write_text(f"from .. import cache\ndef f():\n    {line}\n")
    assert len(upward_imports(tmp_path)) == 1


def test_guest_code_imports_nothing_of_the_hosts_side():
    names = {name for path in TOP.glob("harness/guest/**/*.py") for name in imports(path)}
    assert "harness.guest.protocol.wire.emit" in names
    outside = {name.partition(".")[0] for name in names if not name.startswith("harness.guest.")}
    assert outside - sys.stdlib_module_names - {"guest"} <= IN_THE_JAIL
    assert not [
        path
        for path in TOP.glob("harness/guest/**/*.py")
        if re.search(r"(?m)^\s*(from|import) harness", path.read_text())
    ]


def test_the_harness_knows_no_port():
    sources = [path for path in TOP.glob("harness/**/*") if path.is_file() and path.suffix != ".pyc"]
    assert [path for path in sources if any(name in path.read_text().lower() for name in ("ncnn", "ggml"))] == []
