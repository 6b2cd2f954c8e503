"""The sections that the summaries of a night and of any other run share."""

from collections.abc import Sequence

from harness.logs.findings import Diff
from harness.report.affected import affected_lines
from harness.report.figures import line_figure, measured, picture_figure
from harness.report.findings import Group, apart, checks_sentence
from harness.report.history import flaky_tests, red_tests
from harness.report.markdown.diff import block, code
from harness.report.terminal.summary import suite_lines
from harness.runs.disagreement import between_configurations
from harness.runs.history.tests import Past, TestHistory
from harness.runs.run import Run, verdicts
from harness.runs.wording import rate_words, status_of
from harness.store.records import PortRecord, RunRecord

_MOST = 20


def section(title: str, items: Sequence[str]) -> list[str]:
    return [f"\n## {title}\n", *items] if items else []


def verdict_words(record: RunRecord, diff: Diff | None) -> str:
    verdict = {0: "passed", 3: "the host failed", 130: "interrupted"}.get(record.exit_code, "failed")
    verdict = "regressed" if verdict == "passed" and diff and diff.regressed else verdict
    return "nothing was tested" if verdict == "passed" and not record.ports else verdict


def preamble(run: Run, previous: Run | None, notes: Sequence[str]) -> list[str]:
    record = run.record
    title, _, checks = checks_sentence(record).partition(": ")
    alone = "\nThere is no earlier run to compare with, so nothing here is known to be new."
    return [
        *([f"\n{title}: {'; '.join(map(code, checks.split('; ')))}"] if record.ports else ()),
        *(f"\n{code(note)}" for note in (*record.notes, *notes)),
        *(f"\n{code(f'{port.name}: {line}')}" for port in record.ports for line in affected_lines(port)),
        *(f"\nNot isolated: {code(guarantee)}" for guarantee in record.host.guarantees_off),
        *([] if previous or record.failure else [alone]),
    ]


def findings(groups: Sequence[tuple[PortRecord, Group]]) -> list[str]:
    """A few, so that they leave room for the other sections."""
    items = []
    for port, group in groups[:_MOST]:
        excuse = f", excused by {code(group.excused_by)}" if group.excused_by else ""
        items.append("\n".join([f"- {code(port.name)}: {code(group.headline)}{excuse}", *block(group.details)]))
    more = len(groups) - _MOST
    return items + [f"- {more:,} more are in the report."] * (more > 0)


def _test(history: TestHistory) -> str:
    return code(f"{history.port} {history.label}")


def _flaky(history: TestHistory) -> str:
    found = history.measured
    repeated = f"; when repeated, it {rate_words(found.failures, found.runs)}" if found else ""
    return f"- {_test(history)}: {history.flake_share}{repeated}"


def _first(items: list[str]) -> list[str]:
    more = len(items) - _MOST
    return items[:_MOST] + [f"- `harness history` lists {more:,} more."] * (more > 0)


def red_histories(run: Run, past: Past) -> list[str]:
    rows = [f"- {_test(each)}: {code('; '.join(each.standing(run.id)))}" for each in red_tests(past, run)]
    return section("History of the red tests", _first(rows))


def other_configurations(run: Run) -> list[str]:
    record, judged = run.record, verdicts(run.record)
    found = {p.name: between_configurations(record, p, run.id) for p in record.ports if judged[p.name] == "fail"}
    return section("Other configurations", [f"- {code(name)}: {code(how)}" for name, how in found.items() if how])


def closing(run: Run, past: Past) -> list[str]:
    """What is no failure."""
    record = run.record
    excused = findings([(port, group) for port in record.ports for group in apart(port)[1]])
    lines = [f"- {code(port.name)}: {code(line_figure(port))}" for port in record.ports if measured(record, port)]
    drift = ["\n".join([f"- {code(port.name)}", *block(port.drift)]) for port in record.ports if port.drift]
    pictures = [f"- {code(port.name)}: {figure}" for port in record.ports if (figure := picture_figure(port))]
    ports = [
        "\n".join([f"- {code(f'{p.name} {p.version}'.strip())}: {status_of(p)}", *block(list(suite_lines(p)))])
        for p in record.ports
    ]
    return [
        *section("Flaky tests", _first([_flaky(each) for each in flaky_tests(past, run)])),
        *section("Findings that baselines excuse", excused),
        *section("Line coverage", lines),
        *section("Drift from the locks", drift),
        *section("Pictures", pictures),
        *section("Ports", ports),
    ]
