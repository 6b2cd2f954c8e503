"""A run in a few lines of plain text: each port's result, and for a failure what decided it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness.report.affected import affected_lines
from harness.report.figures import cost_figure, line_figure, measured, picture_figure
from harness.report.findings import apart, checks_sentence, tally
from harness.report.verdict import verdict_of
from harness.runs.disagreement import advice, between_configurations, disagreements
from harness.runs.run import label
from harness.runs.wording import count, duration, shorten, status_of
from harness.store.records import Failure, PortRecord, RunRecord, TestRecord
from harness.suites.judging.shader_names import UNKNOWN
from harness.suites.lines import conditions, crash_lines, left_out, picture_lines, wrong_pictures

_MOST_TESTS, _MOST_LINES, _MOST_PICTURE_FILES = 10, 12, 6
_NAME_SHADERS = (
    "a shader is shown as sha256:... when the recipe does not list it. If your build writes .spv files, add "
    '`spirv: {collect: "**/*.spv"}` (the key spirv.collect); or compile the shaders with -g, which records their names'
)
_NAME_HOSTED_SHADERS = "a shader is shown as sha256:... when its name is unknown; compile it with -g to record the name"
_TRY_CHECKS = "; add `--check all` to look for races, reads out of bounds and the like"
_DEBUG_INFORMATION = "compile the shaders with -g, and findings will show their source lines and variable names"


def status_line(port: PortRecord) -> str:
    if not port.version:
        return f"{port.name}: {status_of(port)} ({port.reason})"
    seconds = sum(phase.seconds for phase in port.phases if phase.name != "test")
    took = f" in {duration(seconds)}" if port.status == "built" else ""
    return f"{port.name} {port.version}: {port.status}{took} ({port.reason})"


def summary_lines(record: RunRecord, folder: Path) -> Iterator[str]:
    for port in record.ports:
        yield status_line(port)
        yield from (f"  {line}" for line in _details(record, port, folder))
    for guarantee in record.host.guarantees_off:
        yield f"Not isolated: {guarantee}"
    yield from record.notes
    if record.failure:
        yield from _failure_lines(record.failure)
    if record.ports:
        yield checks_sentence(record) + _TRY_CHECKS * _ran_shaders_unchecked(record)
    statuses = Counter(map(status_of, record.ports))
    ports = ", ".join(f"{number} {status}" for status, number in sorted(statuses.items())) or "no port"
    tests = [test for port in record.ports for test in port.tests]
    unexpected = sum(len(port.unexpected) for port in record.ports)
    red = f", {count(len(tests), 'test')}, {unexpected:,} unexpected" if tests else ""
    unaffected = sum(port.unaffected for port in record.ports)
    red += f", {unaffected:,} not affected" if unaffected and tests else ", no test is affected" * bool(unaffected)
    yield f"{verdict_of(record).word}: {ports}{red}; {duration(record.seconds)}; record in {folder}"


def _ran_shaders_unchecked(record: RunRecord) -> bool:
    checked = any(suite.checks or suite.checks_left_out for port in record.ports for suite in port.suites)
    return not checked and any(test.shaders for port in record.ports for test in port.tests)


def _details(record: RunRecord, port: PortRecord, folder: Path) -> Iterator[str]:
    yield from port.checkout.lines if port.checkout else ()
    if port.spirv.modules:
        yield f"SPIR-V: {count(port.spirv.modules, 'valid module')}"
    if port.package:
        yield f"package: {folder / port.package.path}"
    if port.drift:
        yield f"differs from the lock: {shorten(', '.join(port.drift), 400)}"
    yield from suite_lines(port)
    yield from affected_lines(port)
    yield from coverage_lines(port)
    if figure := picture_figure(port):
        yield f"pictures: {figure}"
    if measured(record, port):
        yield f"line coverage: {line_figure(port)}"
    if port.costs or port.unmeasured:
        yield f"costs on a GPU: {cost_figure(port)}"
    yield from _finding_lines(port)
    red = port.unexpected
    for test in red[:_MOST_TESTS]:
        yield f"{test.status}: {label(test)}"
        yield from (f"    {line}" for line in _ends(test.own_message.splitlines()))
        if test.findings and not test.own_message:
            yield "    What the checks found in it is shown above."
        yield from (f"    {line}" for line in picture_lines(test, f"{folder}/")[:_MOST_PICTURE_FILES])
        yield from (f"    {shorten(line, 300)}" for line in crash_lines(test, brief=True))
        yield from (f"    saved {folder / path}" for path in test.artifacts[:4])
    if len(red) > _MOST_TESTS:
        yield f"... and {len(red) - _MOST_TESTS:,} more; results.csv lists them all"
    if any(name.startswith("sha256:") and name != UNKNOWN for test in red for name in test.shaders):
        yield f"hint: {_NAME_HOSTED_SHADERS if record.command == 'run' else _NAME_SHADERS}"
    if any(map(wrong_pictures, red)):
        yield "`harness report` shows the pictures side by side, with a slider"
    if differing := disagreements(port):
        yield f"the drivers disagree on {count(len(differing), 'test')}; {advice(port)}:"
        yield from (f"    {line}" for line in differing[:_MOST_TESTS])
    for suite in port.suites:
        yield from (f"    {line}" for line in _ends((suite.error or "").splitlines()[1:]))
    goldens = [edit for edit in port.baseline_edits if edit.golden is not None]
    yield from (f"baselines/{edit.file}: {'written' if edit.golden else 'removed'}" for edit in goldens)
    for edit in (edit for edit in port.baseline_edits if edit.golden is None):
        yield f"baselines/{edit.file}: {count(len(edit.added), 'line')} added, {len(edit.removed):,} removed"
        yield from (f"    - {line}" for line in edit.removed)
        yield from (f"    + {line}" for line in edit.added)
    if failure := port.failure:
        yield from _failure_lines(failure)
        yield f"log: {folder / port.log}" + (f":{failure.line}" if failure.line else "")
    if pointer := between_configurations(record, port, str(folder)):
        yield pointer


def _finding_lines(port: PortRecord) -> Iterator[str]:
    standing, excused = apart(port)
    for group in standing[:_MOST_TESTS]:
        yield group.headline
        yield from (f"    {shorten(line, 300)}" for line in group.details)
    if len(standing) > _MOST_TESTS:
        yield f"... and {tally(standing[_MOST_TESTS:])} besides; `harness report` shows them all"
    if any(group.finding and group.finding.instruction and not group.finding.line for group in standing):
        yield f"hint: {_DEBUG_INFORMATION}"
    if excused:
        yield f"baselines excuse {tally(excused)}:"
    for group in excused[:_MOST_TESTS]:
        yield f"    {group.excused_by}: {shorten(group.headline, 160)} ({count(len(group.names), 'test')})"
    if len(excused) > _MOST_TESTS:
        yield f"    ... and {len(excused) - _MOST_TESTS:,} more; `harness report` shows them all"


def _failure_lines(failure: Failure) -> Iterator[str]:
    first, *rest = failure.message.split("\n")
    yield f"{'the host ' if failure.host_fault else ''}failed in {failure.phase}: {first}"
    yield from (f"    {line}" for line in rest)
    yield from (f"    | {shorten(line, 300)}" for line in failure.lines)
    if failure.hint:
        yield f"hint: {failure.hint}"


def _ends(lines: list[str]) -> list[str]:
    half = _MOST_LINES // 2
    return lines if len(lines) <= _MOST_LINES + 1 else [*lines[:half], "...", *lines[-half:]]


def suite_lines(port: PortRecord) -> Iterator[str]:
    tests: dict[tuple[str, str | None], list[TestRecord]] = defaultdict(list)
    for test in port.tests:
        tests[test.suite, test.driver].append(test)
    for suite in port.suites:
        statuses = Counter(test.status for test in tests[suite.name, suite.driver])
        result = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common()) or "no test"
        result = f"left out: {suite.skipped}" if suite.skipped else (suite.error or result).partition("\n")[0]
        notes = ["reused" if suite.from_run else duration(suite.seconds)]
        notes += left_out(suite)
        notes += ["one dispatch counts for all tests of its process"] if suite.proof == "process" else []
        notes += [f"{name}: {value}" for name, value in conditions(suite).items()]
        notes += [f"not validated: {suite.not_validated}"] if suite.not_validated else []
        yield f"{suite.name}{f' [{suite.driver}]' if suite.driver else ''}: {result} ({'; '.join(notes)})"


def coverage_lines(port: PortRecord) -> Iterator[str]:
    if not port.coverage or not port.drivers:
        return
    total, reached = len(port.coverage), sum(bool(shader.dispatched) for shader in port.coverage)
    valid = sum(shader.valid for shader in port.coverage)
    share = f"{reached} ran in a passing test ({100 * reached / total:.1f}%)"
    yield f"shader coverage: {count(total, 'source')}, {valid} valid, {share}"
    for driver in port.drivers:
        # The record's `driver_compiled` is what a `shaders` suite showed. What ran was compiled too.
        used = {name for test in port.tests if test.driver == driver.name for name in test.shaders}
        compiled = sum(
            shader.source in used or driver.name in (*shader.driver_compiled, *shader.dispatched)
            for shader in port.coverage
        )
        ran = sum(driver.name in shader.dispatched for shader in port.coverage)
        yield f"    {driver.name} {driver.version}: {compiled} compiled by the driver, {ran} ran in a passing test"
