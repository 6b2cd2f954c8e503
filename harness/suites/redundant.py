"""The port's list of redundant tests: those that add nothing to the others, and so run only with --full."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.errors import InputError
from harness.recipe.schema import Suite
from harness.suites.baselines.files import baseline_path
from harness.suites.choose import by_keywords, keywords_for
from harness.suites.session import Session
from harness.text import read_text

FILE = "redundant.txt"  # in baselines/
_FORMAT = "format 1"
_HEAD = """\
# These tests run only with --full: the others cover the same modules, lines and faults.
# A test that is not listed always runs. `harness trim` writes this file anew.
"""


def text_of(names: Iterable[str]) -> str:
    return "".join((_HEAD, *(f"{line}\n" for line in (_FORMAT, *sorted(names)))))


def can_be_listed(name: str) -> bool:
    return name == name.strip() and name.isprintable()


def read_redundant(folder: Path) -> frozenset[str]:
    """Each is a whole `suite/name`, and no pattern, so that none can fit a new test. `folder` is the recipe's."""
    path = baseline_path(folder, FILE)
    return _names(path, read_text(path)) if path.exists() else frozenset()


@functools.lru_cache(maxsize=8)
def _names(path: Path, text: str) -> frozenset[str]:
    numbered = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = [(number, line) for number, line in numbered if line and not line.startswith("#")]
    hint = "delete the file, and run `harness trim` to write it again"
    if lines and lines[0][1] != _FORMAT:
        raise InputError(f'{path}:{lines[0][0]}: expected "{_FORMAT}", the only format that this harness reads', hint)
    for number, line in lines[1:]:
        if "/" not in line or line.startswith(("<<<<<<<", ">>>>>>>")):
            raise InputError(f"{path}:{number}: expected a test, written as suite/name", hint)
    return frozenset(line for _, line in lines[1:])


def redundant_among(session: Session, suite: Suite, names: Sequence[str]) -> set[str]:
    """Those that this run leaves out. A keyword that would otherwise choose nothing gets its tests all the same."""
    selection = session.selection
    if selection.full or not (listed := read_redundant(session.port.folder)):
        return set()
    spare = {name for name in names if f"{suite.name}/{name}" in listed}
    if not selection.keywords:
        return spare
    keywords = keywords_for(suite, session.port.recipe.tests, selection.keywords)
    chosen = [set(by_keywords(suite.name, names, [keyword])) for keyword in keywords]
    return (spare & set().union(*chosen)).difference(*(some for some in chosen if some <= spare))
