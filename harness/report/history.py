"""What the reports say of the history of a run's red and flaky tests."""

from harness.runs.history.entering import ledger_name
from harness.runs.history.tests import Past, TestHistory
from harness.runs.run import Run

LEGEND = "Oldest first: . passed, x failed as expected, ~ flaked; a capital is the first letter of a red status."


def red_tests(past: Past, run: Run) -> list[TestHistory]:
    """The newest failures first. Nothing is known of a test that only this run has tried."""
    found = (past.of(port, test) for port in run.record.ports for test in port.unexpected)
    return sorted(
        (each for each in found if each and each.runs > 1), key=lambda each: each.failing_since or "", reverse=True
    )


def flaky_tests(past: Past, run: Run) -> list[TestHistory]:
    """Of the run's ports, also those that passed this time."""
    names = {ledger_name(port) for port in run.record.ports}
    return [each for each in past.flaky() if each.port in names]
