"""A run's verdict as a sentence, for the heading of its report."""

from harness.report.html.shown import Shown
from harness.runs.run import verdicts
from harness.runs.wording import count, first_line, trouble

_NIGHT_FAULTS = {
    "regressed": "Every port passed, but something got worse since the night before.",
    "unpublished": "Every port passed, but not every package could be published.",
    "stopped": "Every port passed, but the night was stopped before its end.",
}


def reason(shown: Shown) -> str:
    """The verdict as a sentence."""
    record = shown.run.record
    if shown.running:
        return "This run is still going."
    if record.outcome == "interrupted":
        return "The run was interrupted, so it has no verdict."
    if record.failure:
        return f"The run could not go on: {first_line(record.failure.message)}"
    if record.night_fault:
        return _NIGHT_FAULTS[record.night_fault]
    if red := [port for port in shown.ports if not port.green]:
        if len(red) == 1:
            early = red[0].failure and not red[0].unexpected and not red[0].failure.host_fault
            return (
                f"{red[0].name} failed in {red[0].failure.phase}."
                if red[0].failure and early
                else (f"{red[0].name}: {trouble(red[0])}")
            )
        unknown = "unknown" in verdicts(record).values()
        return f"{len(red):,} of {count(len(record.ports), 'port')} {'did not pass' if unknown else 'failed'}."
    if not record.ports:
        return "No port was built or tested."
    tests = sum(len(port.tests) for port in record.ports)
    if unaffected := sum(port.unaffected for port in record.ports):
        ran = f"with {count(tests, 'test result')}" if tests else "and no test is affected"
        return f"{count(len(record.ports), 'port')} passed, {ran}; --affected left out {unaffected:,}."
    return f"{count(len(record.ports), 'port')} passed, " + (
        f"with {count(tests, 'test result')}." if tests else "with no test."
    )
