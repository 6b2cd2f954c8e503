import pytest

from harness.cli.build_flags import options_of
from harness.cli.main import build_parser
from tests.support.checkouts import commit, repository
from tests.support.kernels import SCALE, cases
from tests.support.tree import write

RECIPE = """name: demo
spirv: {shaders: [{sources: "*.comp"}]}
drivers: [lavapipe]
tests_folder: checks
tests: [{name: k, runner: kernels, checks: []}]
"""


@pytest.mark.parametrize(
    ("words", "affected"),
    [
        ("build", None),
        ("build --watch", True),
        ("test --watch", True),
        ("build --watch --no-affected", False),
        ("build --watch --no-test", None),
        ("test --watch --shard 1/2", None),
    ],
)
def test_a_watch_runs_the_affected_tests_where_it_can(words, affected):
    args = build_parser(words.split()[:1]).parse_args(words.split())
    assert options_of(args).get("affected") is affected


@pytest.mark.long
def test_edits_to_a_checkouts_shaders_cases_and_references(tree):
    files = {"harness.yaml": RECIPE, "one.comp": SCALE, "two.comp": SCALE.replace("16", "8")}
    files |= {"checks/one.yaml": cases("one").replace("2 * x", "twice(x)"), "checks/two.yaml": cases("two")}
    files |= {"checks/one.py": "def twice(x):\n    return 2 * x\n"}
    repository(folder := tree.path.parent / "project", files)

    def after(name, old, new, code=0):
        write(folder, {name: files[name].replace(old, new)})
        statuses = tree.build("--affected", cwd=folder, code=code).statuses()
        write(folder, files)
        return statuses

    tree.build(cwd=folder)
    commit(folder, {"harness.yaml": RECIPE})
    assert after("two.comp", "8", "4") == {"two": "Pass"}
    assert after("checks/two.yaml", "threads: 40", "threads: 48") == {"two": "Pass"}
    assert after("checks/one.py", "2 *", "3 *", code=1) == {"one": "Fail"}
    assert after("checks/one.py", "", "") == {"one": "Pass"}
    assert after("checks/one.py", "", "") == {}
