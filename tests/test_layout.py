import ast

from tests.support.tree import TOP

ORDER = [
    "logs",
    "store",
    "recipe",
    "sources",
    "inputs",
    "engines",
    "jail",
    "spirv",
    "suites",
    "phases",
    "runs",
    "report",
    "maintain",
    "api",
    "cli",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_a_package_imports_only_those_to_its_left():
    wrong = [
        f"{path.relative_to(TOP)} imports {name}"
        for position, package in enumerate(ORDER)
        for path in (TOP / "harness" / package).rglob("*.py")
        for name in imports(path)
        if name.startswith("harness.") and name.split(".")[1] in ORDER[position + 1 :]
    ]
    assert wrong == []
    assert {path.parent.name for path in TOP.glob("harness/*/__init__.py")} == {*ORDER, "guest"}


def test_guest_code_imports_nothing_of_the_harness():
    names = {name for path in TOP.glob("harness/guest/**/*.py") for name in imports(path)}
    assert "json" in names
    assert not [name for name in names if name.startswith("harness")]


def test_the_harness_knows_no_port():
    sources = [path for path in TOP.glob("harness/**/*") if path.is_file() and path.suffix != ".pyc"]
    assert [path for path in sources if any(name in path.read_text().lower() for name in ("ncnn", "ggml"))] == []
