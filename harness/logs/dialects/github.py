"""GitHub Actions. A job's log has no verdict: it failed if a step ended in an error."""

from re import Match

from harness.logs.reading import Dialect, Reading, Rules
from harness.logs.scan import Line

rules = Rules()


def _end_step(log: Reading, line: Line) -> None:
    if any(text.startswith("##[error]") for text in line.before(3)) and log.step:
        log.fail(line)
    doubtful = log.suspects.likely(line.position, gap=10) is not None
    log.end(line, "unknown" if doubtful else "succeeded")


@rules.on("\n##[group]Run ", r"Run (.*)")
def _step(log: Reading, line: Line, match: Match[str]) -> None:
    _end_step(log, line)
    log.begin(match[1], line)


@rules.on("\n##[error]", r"Process completed with exit code|The operation was canceled|has exceeded the maximum")
def _failed(log: Reading, line: Line, _: Match[str]) -> None:
    log.fail(line)


@rules.on(("\nPost job cleanup.", "\nCleaning up orphan processes"))
def _cleanup(log: Reading, line: Line, _: Match[str]) -> None:
    _end_step(log, line)
    log.verdict = "pass"


def _finish(log: Reading, last: Line) -> None:
    if last.text.startswith("##[error]"):
        log.fail(last)
    if log.failure:
        log.verdict = "fail"
    elif log.verdict and log.steps and log.steps[-1].status == "unknown":
        log.verdict = "unknown"
        log.notes.append("The last step ends with an error, but the log does not say that it failed.")


DIALECT = Dialect("plain", (("\n##[group]", ""), ("\n##[error]", "")), rules, _finish)
