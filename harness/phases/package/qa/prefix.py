"""Files outside the prefix. Tests and dependants would not see them."""

from collections.abc import Iterator

from harness.phases.package.qa.staged import Staged
from harness.phases.package.qa.table import Problem
from harness.recipe.port import PREFIX


def check(staged: Staged) -> Iterator[Problem]:
    parents = {path.rpartition("/")[0] for path in staged.modes}
    for path in staged.modes:
        if path not in parents and not path.startswith(PREFIX + "/") and not (PREFIX + "/").startswith(path + "/"):
            yield Problem(f"{path} lies outside the prefix {PREFIX}")
