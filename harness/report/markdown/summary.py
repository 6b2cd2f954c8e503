"""`summary.md`: a run for a pull request or the morning after, new failures first."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from harness.logs.findings import Diff
from harness.report.figures import line_figure, measured, picture_figure
from harness.report.findings import Group, apart, checks_sentence
from harness.report.history import flaky_tests, red_tests
from harness.report.markdown.bisection import cause_items
from harness.report.markdown.diff import block, code, document, finding_parts
from harness.report.problems import Problem, Standings, standings_of
from harness.report.terminal.summary import suite_lines
from harness.runs.bisect.kept import read_bisection
from harness.runs.disagreement import between_configurations
from harness.runs.history.gathering import past_of
from harness.runs.history.tests import Past, TestHistory
from harness.runs.nights.history import History
from harness.runs.run import Run, label, verdicts
from harness.runs.wording import count, duration, first_line, headline, rate_words, status_of, trouble
from harness.store.records import PortRecord, TestRecord
from harness.suites.lines import crash_lines, wrong_pictures
from harness.text import some

_MOST_FINDINGS, _MOST_TESTS, _MOST_PROBLEMS = 20, 10, 20


def _failure(port: PortRecord, note: str = "") -> str:
    red = [f"{test.status}: {label(test)}: {first_line(test.message)}" for test in port.unexpected]
    lines = red or (port.failure.lines if port.failure else ())
    return "\n".join([f"- {code(port.name)}: {code(trouble(port))}{note}", *block(lines)])


def _checks(sentence: str) -> list[str]:
    title, _, rest = sentence.partition(": ")
    return [f"\n{title}: {'; '.join(map(code, rest.split('; ')))}"]


def _findings(groups: Sequence[tuple[PortRecord, Group]]) -> list[str]:
    """A few, so that they leave room for the other sections."""
    items = []
    for port, group in groups[:_MOST_FINDINGS]:
        excuse = f", excused by {code(group.excused_by)}" if group.excused_by else ""
        items.append("\n".join([f"- {code(port.name)}: {code(group.headline)}{excuse}", *block(group.details)]))
    more = len(groups) - _MOST_FINDINGS
    return items + [f"- {more:,} more are in the report."] * (more > 0)


def _of_tests(ports: Sequence[PortRecord], lines_of: Callable[[TestRecord], list[str]]) -> list[str]:
    """An item for each of the first failed tests of which there is something to say."""
    found = [(port, test, lines) for port in ports for test in port.unexpected if (lines := lines_of(test))]
    items = [
        "\n".join([f"- {code(port.name)}: {code(label(test))}", *block(lines)])
        for port, test, lines in found[:_MOST_TESTS]
    ]
    more = len(found) - _MOST_TESTS
    return items + [f"- {more:,} more are in the report."] * (more > 0)


def _pictures(test: TestRecord) -> list[str]:
    lines = [f"{picture.name}: {picture.message or picture.verdict}" for picture in wrong_pictures(test)]
    return [f"shaders: {some(test.shaders, 10)}", *lines] if lines and test.shaders else lines


def _if_flaky(past: Past, port: PortRecord) -> str:
    flaky = sum(past.flaked_before(port, test) for test in port.unexpected)
    return f". {count(flaky, 'test')} of these {'has' if flaky == 1 else 'have'} flaked before." if flaky else ""


def _test(history: TestHistory) -> str:
    return code(f"{history.port} {history.label}")


def _flaky(history: TestHistory) -> str:
    found = history.measured
    repeated = f"; when repeated, it {rate_words(found.failures, found.runs)}" if found else ""
    return f"- {_test(history)}: {history.flake_share}{repeated}"


def _first(items: list[str]) -> list[str]:
    more = len(items) - _MOST_PROBLEMS
    return items[:_MOST_PROBLEMS] + [f"- `harness history` lists {more:,} more."] * (more > 0)


def _section(title: str, items: Sequence[str]) -> list[str]:
    return [f"\n## {title}\n", *items] if items else []


def _problems(problems: Sequence[Problem], lines: int) -> list[str]:
    items = []
    for problem in problems[:_MOST_PROBLEMS]:
        port = "" if problem.port.name in problem.title else f"{code(problem.port.name)}: "
        items.append("\n".join([f"- {port}{code(problem.title)}", *block(problem.lines[:lines])]))
    more = len(problems) - _MOST_PROBLEMS
    return items + [f"- {more:,} more are in the report."] * (more > 0)


def _standings(standings: Standings, previous: Run) -> list[str]:
    other, found, commit = code(standings.other), standings.problems, previous.record.commit
    which = f"run {code(previous.id)}" + (f", commit {code(commit[:12])}" if commit else "")
    return [
        f"\nCompared with {other} ({which}): **{standings.tally}**.",
        *_section("New failures", _problems(found["new"], 4)),
        *_section(f"Failures in what {other} did not get to", _problems(found["untried"], 4)),
        *_section(f"Failures that {other} has too", _problems(found["old"], 1)),
        *_section("Fixed", _problems(found["fixed"], 1)),
    ]


def summary_markdown(
    run: Run,
    previous: Run | None,
    diff: Diff | None,
    history: History,
    since_good: Mapping[str, tuple[str, Diff]],
    notes: Sequence[str] = (),
    standings: Standings | None = None,
) -> str:
    """A night's history tells which ports fail anew; for another run, `standings` tell it of each failure.

    `since_good` has, for each port that goes on failing, its last good run and the diff against that.
    """
    record, judged = run.record, verdicts(run.record)
    if previous and standings is None and record.command != "nightly":
        standings = standings_of(run, previous, "the run before")
    failing = [port for port in record.ports if judged[port.name] == "fail"]
    old = [p for p in failing if p.name in history.failing and history.failing[p.name].first_bad != run.id]
    verdict = {0: "passed", 3: "the host failed", 130: "interrupted"}.get(record.exit_code, "failed")
    verdict = "regressed" if verdict == "passed" and diff and diff.regressed else verdict
    verdict = "nothing was tested" if verdict == "passed" and not record.ports else verdict
    tests = sum(len(port.tests) for port in record.ports)
    parts = [
        f"# {record.command.capitalize()} {code(run.id)}: {verdict}\n",
        f"{count(len(record.ports), 'port')}, {count(tests, 'test')}, {duration(record.seconds)}.",
        *(_checks(checks_sentence(record)) if record.ports else ()),
        *(f"\n{code(note)}" for note in (*record.notes, *notes)),
        *(f"\nNot isolated: {code(guarantee)}" for guarantee in record.host.guarantees_off),
        *(
            []
            if previous or record.failure
            else ["\nThere is no earlier run to compare with, so nothing here is known to be new."]
        ),
    ]
    if failure := record.failure:
        cause, *rest = failure.message.split("\n")
        details = block([*rest, *([f"hint: {failure.hint}"] if failure.hint else [])])
        title = "Why the run is red" if failure.phase == "test" else "The run could not go on"
        parts += _section(title, ["\n".join([f"- {code(cause)}", *details])])
    if bisection := read_bisection(run):
        parts += _section("Causes", list(cause_items(bisection)))
    past = past_of(run, previous)
    if standings and previous:
        parts += _standings(standings, previous)
    else:
        new = [_failure(port, _if_flaky(past, port)) for port in failing if port not in old]
        parts += _section("New failures" if previous else "Failures", new)
    rows = [f"- {_test(each)}: {code('; '.join(each.standing(run.id)))}" for each in red_tests(past, run)]
    parts += _section("History of the red tests", _first(rows))
    elsewhere = {port.name: between_configurations(record, port, run.id) for port in failing}
    parts += _section(
        "Other configurations", [f"- {code(name)}: {code(how)}" for name, how in elsewhere.items() if how]
    )
    found = [(port, *apart(port)) for port in record.ports]
    parts += _section("Findings", _findings([(port, group) for port, standing, _ in found for group in standing]))
    parts += _section("Wrong pictures", _of_tests(record.ports, _pictures))
    parts += _section("Crashes and hangs", _of_tests(record.ports, crash_lines))
    unknown = [_failure(port) for port in record.ports if judged[port.name] == "unknown"]
    parts += _section("No verdict: a fault of the host or an interrupt, not a regression", unknown)
    # What does not fit is cut from the end, so mild changes wait until the old failures have been told.
    later = [found for found in diff.findings if found.severity != "regression"] if diff and old else []
    if previous and diff:
        first = diff.findings[: len(diff.findings) - len(later)]
        parts += [f"\n## Since {code(previous.id)}: {headline(diff).lower()}", *finding_parts(first)]
    parts += _section("Still failing", [part for port in old for part in _streak(port, history, since_good)])
    if previous:
        parts += _section(f"Other changes since {code(previous.id)}", list(finding_parts(later)))
    parts += _section("Flaky tests", _first([_flaky(each) for each in flaky_tests(past, run)]))
    excused = _findings([(port, group) for port, _, groups in found for group in groups])
    parts += _section("Findings that baselines excuse", excused)
    lines = [f"- {code(port.name)}: {code(line_figure(port))}" for port in record.ports if measured(record, port)]
    parts += _section("Line coverage", lines)
    drift = ["\n".join([f"- {code(port.name)}", *block(port.drift)]) for port in record.ports if port.drift]
    parts += _section("Drift from the locks", drift)
    pictures = [f"- {code(port.name)}: {figure}" for port in record.ports if (figure := picture_figure(port))]
    parts += _section("Pictures", pictures)
    ports = [
        "\n".join([f"- {code(f'{p.name} {p.version}'.strip())}: {status_of(p)}", *block(list(suite_lines(p)))])
        for p in record.ports
    ]
    return document(parts + _section("Ports", ports))


def _streak(port: PortRecord, history: History, since_good: Mapping[str, tuple[str, Diff]]) -> Iterator[str]:
    note = f". First bad night: {code(history.failing[port.name].first_bad)}."
    if port.name not in since_good:
        yield _failure(port, note + " No good night is known.")
        return
    good, diff = since_good[port.name]
    yield _failure(port, note + f" Since its last good night, {code(good)}:")
    yield from finding_parts(diff.findings, level=4)
    yield ""
