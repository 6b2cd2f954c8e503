"""The port's list of redundant tests: those that add nothing to the others, and so run only with --full."""

import functools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.recipe.schema import Suite
from harness.suites.baselines.files import baseline_path
from harness.suites.choose import by_keywords, keywords_for
from harness.suites.session import Session
from harness.text import read_text

FILE = "redundant.txt"  # in baselines/
_FORMAT = "format 1"
_HEAD = """\
# These tests run only with --full: they add nothing, or little, to what the others cover.
# A test that is not listed always runs. `harness trim` writes this file anew.
"""


class Redundant(NamedTuple):
    names: frozenset[str] = frozenset()  # each a whole `suite/name`, and no pattern, so that none can fit a new test
    share: float = 100  # the percentage of all that the tests cover which `trim` keeps


def text_of(names: Iterable[str], share: float = 100) -> str:
    return "".join((_HEAD, *(f"{line}\n" for line in (_FORMAT, f"share {share:g}", *sorted(names)))))


def can_be_listed(name: str) -> bool:
    return name == name.strip() and name.isprintable()


def read_redundant(folder: Path) -> Redundant:
    """`folder` is the recipe's."""
    path = baseline_path(folder, FILE)
    return _names(path, read_text(path)) if path.exists() else Redundant()


@functools.lru_cache(maxsize=8)
def _names(path: Path, text: str) -> Redundant:
    numbered = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = [(number, line) for number, line in numbered if line and not line.startswith("#")]
    hint = "delete the file, and run `harness trim` to write it again"
    if lines and lines[0][1] != _FORMAT:
        raise InputError(f'{path}:{lines[0][0]}: expected "{_FORMAT}", the only format that this harness reads', hint)
    share = re.fullmatch(r"share (100|[1-9]\d?(?:\.\d+)?)", lines[1][1]) if lines[1:] else None
    lines = lines[2 if share else 1 :]
    for number, line in lines:
        if "/" not in line or line.startswith(("<<<<<<<", ">>>>>>>")):
            raise InputError(f"{path}:{number}: expected a test, written as suite/name", hint)
    return Redundant(frozenset(line for _, line in lines), float(share[1]) if share else 100)


def redundant_among(session: Session, suite: Suite, names: Sequence[str]) -> set[str]:
    """Those that this run leaves out. A keyword that would otherwise choose nothing gets its tests all the same."""
    selection = session.selection
    if selection.full or not (listed := read_redundant(session.port.folder).names):
        return set()
    spare = {name for name in names if f"{suite.name}/{name}" in listed}
    if not selection.keywords:
        return spare
    keywords = keywords_for(suite, session.port.recipe.tests, selection.keywords)
    chosen = [set(by_keywords(suite.name, names, [keyword])) for keyword in keywords]
    return (spare & set().union(*chosen)).difference(*(some for some in chosen if some <= spare))
