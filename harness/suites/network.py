"""Adds to a failed test's message which address it wanted, and how to declare it."""

from collections.abc import Sequence

from msgspec.structs import replace

from harness.logs.network import attempt_in
from harness.store.records import TestRecord
from harness.suites.session import Session

_MOST_TESTS = 20  # each may take a look through the source


def with_wanted_addresses(session: Session, tests: Sequence[TestRecord]) -> tuple[TestRecord, ...]:
    told, left = list(tests), _MOST_TESTS
    for number, test in enumerate(tests):
        if left and not test.green and attempt_in(test.message):
            told[number], left = replace(test, message=test.message + _advice(session, test.message)), left - 1
    return tuple(told)


def _advice(session: Session, output: str) -> str:
    from harness.sources.served.advice import advise
    from harness.sources.served.clues import Clues

    found = advise(Clues(output, session.port, session.tree()), testing=True)
    return f"\nA test has no network, and this one wants {found.wanted}\nhint: {found.hint}" if found else ""
