"""`harness history`: the tests that were asked about, those that are worth a look first."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from harness.errors import InputError
from harness.runs.history.gathering import ledger_of
from harness.runs.history.ledger import SuiteLedger
from harness.runs.history.tests import Past, State, TestHistory
from harness.store.records import Record
from harness.suites.choose import by_keywords
from harness.text import suggest

_ORDER = get_args(State)
_WORTH_A_LOOK = ("failing", "flaky", "slower")


class Histories(Record, frozen=True, kw_only=True):
    tests: tuple[TestHistory, ...]  # failing, the newest failure first; then flaky, slower, steady and gone
    states: dict[State, int]  # how many tests are in each, with those that are not listed
    notes: tuple[str, ...]  # what could not be read


def histories(
    logs: Path, origins: Sequence[str], keywords: Sequence[str], drivers: Sequence[str], *, everything: bool
) -> Histories:
    notes: list[str] = []
    past = Past(ledger_of(logs, notes))
    suites = list(past.suites())
    if not suites:
        raise InputError("\n".join([f"{logs}: no run there has tested anything", *notes]), "run `harness test` first")
    for origin in origins:
        if not any(_is_of(port, origin) for port, _ in suites):
            raise InputError(f"no run in {logs} has tested {origin}", suggest(origin, {port for port, _ in suites}))
    suites = [(port, suite) for port, suite in suites if not origins or any(_is_of(port, each) for each in origins)]
    known = {suite.driver for _, suite in suites if suite.driver}
    for driver in (driver for driver in drivers if driver not in known):
        raise InputError(f"none of these tests has run on {driver}", suggest(driver, known))
    found = [
        history
        for port, suite in suites
        if not drivers or suite.driver in drivers
        for place in _chosen(suite, keywords)
        if (history := past.at(port, suite, place))
    ]
    if not found:
        hint = "-k takes a name, a part of suite/name, or a glob; a test that has only skipped has no history"
        raise InputError(f"no test that has run matches -k {' or '.join(keywords)}", hint)
    listed = [each for each in found if everything or keywords or each.state in _WORTH_A_LOOK]
    listed.sort(key=lambda each: (each.failing_since or "", each.flakes / each.runs), reverse=True)
    listed.sort(key=lambda each: _ORDER.index(each.state))
    states = Counter(each.state for each in found)
    return Histories(tests=tuple(listed), states={state: states[state] for state in _ORDER}, notes=tuple(notes))


def _is_of(port: str, origin: str) -> bool:
    """An origin stands for all of its configurations."""
    return port == origin or port.startswith((f"{origin}@", f"{origin} "))


def _chosen(suite: SuiteLedger, keywords: Sequence[str]) -> list[int]:
    names = set(by_keywords(suite.name, suite.tests, keywords))
    return [place for place, name in enumerate(suite.tests) if name in names]
