"""Reduce two runs to what changed. The records say most of it; the logs add warnings, checks and other lines."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.logs.diff import diff_logs
from harness.logs.findings import DEFAULT_FAIL_ON, Diff, Finding, Severity, judge
from harness.runs.compare import affected, builds
from harness.runs.compare.checkouts import compare_checkouts
from harness.runs.compare.checks import compare_checks, compare_findings
from harness.runs.compare.commits import commit_range
from harness.runs.compare.costs import compare_costs
from harness.runs.compare.coverage import compare_coverage
from harness.runs.compare.earlier import Earlier
from harness.runs.compare.inputs import changed_inputs, compare_inputs
from harness.runs.compare.proof import compare_pictures, compare_suites, compare_work
from harness.runs.compare.tests import Moved, compare_tests, suspect_shaders, tests_of_shaders
from harness.runs.compare.times import compare_times
from harness.runs.run import Run, Verdict, blocker, verdicts
from harness.runs.wording import count, trouble
from harness.store.records import PortRecord
from harness.text import some

_FROM_LOGS = frozenset({"warning", "check", "lines"})


def diff_runs(
    old: Run,
    new: Run,
    *,
    ignore: Sequence[str] = (),
    fail_on: Collection[str] = DEFAULT_FAIL_ON,
    with_history: bool = True,
    tree: Path | None = None,
) -> Diff:
    """The commits between them are looked for in the repository around `tree`, or around the new run."""
    earlier = Earlier(old, new, with_history)
    was, now = verdicts(old.record), verdicts(new.record)
    outcomes, others, decisive = [], [], {}
    for port in new.record.ports:
        before = old.port(port.name)
        if outcome := _outcome(old, new, port, was.get(port.name), now[port.name]):
            outcomes.append(replace(_unless_luck(outcome, before, port, earlier), origin=port.name))
        if now[port.name] != "unknown":
            decisive[port.name], rest = _compare_statuses(earlier, before, port)
            rest += _compare_port(earlier, before, port, ignore)
            others += [replace(found, origin=port.name) for found in rest]
    for words, origins in (("not in the new run", was.keys() - now.keys()), ("new", now.keys() - was.keys())):
        if origins:
            others.append(
                Finding("port", "change", f"{count(len(origins), 'port')} {words}", details=(*sorted(origins),))
            )
    diff = judge([*_with_tests(list(_grouped(outcomes, new)), decisive, fail_on), *others], fail_on)
    findings = tuple(_with_inputs(diff.findings, old, new))
    return replace(diff, findings=findings, runs=(old.id, new.id), commits=commit_range(tree, old, new))


def _outcome(old: Run, new: Run, port: PortRecord, was: Verdict | None, now: Verdict) -> Finding | None:
    before = old.port(port.name)
    if now == "pass":
        if before and was == "fail":
            if (before.tests and not _tested(port)) or not affected.shows_mending(before, port):
                return Finding("outcome", "change", "builds, but the tests that failed before were not run")
            return Finding("outcome", "improvement", "passes again", details=(f"before: {trouble(before)}",))
        return None

    errors = port.failure.lines if port.failure else ()
    details = [] if port.unexpected else list(errors)
    details += suspect_shaders(before, port, _changed_shaders(old, new, before, port))
    if before and not port.tests:
        details += tests_of_shaders(before, errors)
    severity: Severity = "regression"
    if now == "unknown":
        severity, summary = "change", f"no verdict: {trouble(port)}"
    elif before is None or was != "fail":
        summary = trouble(port) + {None: " (a new port)", "pass": ""}.get(was, " (no verdict before)")
    elif _cause(before) != _cause(port):
        severity = "regression" if _reached(port) < _reached(before) else "change"
        summary = trouble(port)
        details.append(f"before: {trouble(before)}")
    else:
        return None
    line = port.failure and port.failure.line
    return Finding("outcome", severity, summary, new_lines=(line,) if line else (), details=tuple(details))


def _unless_luck(outcome: Finding, before: PortRecord | None, port: PortRecord, earlier: Earlier) -> Finding:
    """A port whose flaky tests happen to pass has not been mended, and one that they fail may not have been broken."""
    if outcome.severity == "improvement" and before and before.unexpected:
        now = {(test.suite, test.name, test.driver): test for test in port.tests}
        pairs = ((was, now.get((was.suite, was.name, was.driver))) for was in before.unexpected)
        if all(test and earlier.may_be_luck(port, was, test) for was, test in pairs):
            return replace(outcome, severity="change", summary="passes again, but the tests that failed are flaky")
    red = port.unexpected
    if outcome.severity == "regression" and red and all(earlier.flaked(port, test) for test in red):
        return replace(outcome, summary=f"{outcome.summary}; {'each' if red[1:] else 'it'} has flaked before")
    return outcome


def _reached(port: PortRecord) -> int:
    return sum(phase.status in ("succeeded", "cached") for phase in port.phases)


def _cause(port: PortRecord) -> tuple[str, ...]:
    """What ports that fail for one cause have in common: the message, less the port's own names and places."""
    if port.unexpected:
        return ("tests", port.name)
    if port.failure is None:
        return (port.status,)
    text = re.sub(r"\S+?:\d+(:\d+)?:", "", port.failure.message[:1000])
    text = text.replace(port.origin, "").replace(f"{port.origin.rpartition('/')[2]}-{port.version}", "")
    # A message with no kind, such as an exit status, is too vague to be the cause of two ports.
    known = port.failure.kind or port.failure.host_fault
    return (port.failure.phase, port.failure.kind or "", text, "" if known else port.name)


def _grouped(outcomes: Sequence[Finding], new: Run) -> Iterator[Finding]:
    """One finding for all the ports that fail for one cause, those that it kept from being built included."""
    ports = {port.name: port for port in new.record.ports}
    groups = defaultdict(list)
    for finding in outcomes:
        port = blocker(ports[finding.origin or ""], new.record)
        groups[finding.severity, (port.name,) if port.green else _cause(port)].append(finding)
    for group in groups.values():
        group.sort(key=lambda finding: ports[finding.origin or ""].status == "skipped")
        origins = [finding.origin or "" for finding in group]
        skipped = [origin for origin in origins[1:] if ports[origin].status == "skipped"]
        failed = [origin for origin in origins[1:] if origin not in skipped]
        notes = [f"{words}: {some(names, 20)}" for words, names in (("also", failed), ("skipped", skipped)) if names]
        if notes:
            summary = f"{group[0].summary} ({len(origins)} ports)"
            yield replace(group[0], summary=summary, details=(*notes, *group[0].details), origins=tuple(origins))
        else:
            yield group[0]


def _with_tests(
    outcomes: Sequence[Finding], decisive: Mapping[str, list[Finding]], fail_on: Collection[str]
) -> Iterator[Finding]:
    """A port's outcome and the tests that decided it are one finding. Its kind is one that counts, if either does."""
    left = dict(decisive)
    for outcome in outcomes:
        tests = left.get(name := outcome.origin or "", [])
        parts = [found for found in tests if found.severity == outcome.severity]
        left[name] = [found for found in tests if found.severity != outcome.severity]
        lines = (line for found in parts for line in (found.summary, *(f"  {each}" for each in found.details)))
        kind = "test" if parts and "test" in fail_on and "outcome" not in fail_on else "outcome"
        yield replace(outcome, kind=kind, details=(*outcome.details, *lines))
    yield from (replace(found, origin=name) for name, tests in left.items() for found in tests)


def _with_inputs(findings: Sequence[Finding], old: Run, new: Run) -> Iterator[Finding]:
    """Put the changed inputs beside each port's worst regression, where they need no finding of their own."""
    done = set()
    for finding in findings:
        before, after = old.port(finding.origin or ""), new.port(finding.origin or "")
        if finding.origin in done:
            yield from [finding] if finding.kind != "input" else []
        elif finding.severity == "regression" and before and after:
            done.add(finding.origin)
            yield (
                finding if finding.kind == "input" else replace(finding, inputs=changed_inputs(old, new, before, after))
            )
        else:
            yield finding


def _passed(port: PortRecord, phase_name: str) -> bool:
    return any(phase.name == phase_name and phase.status in ("succeeded", "cached") for phase in port.phases)


def _tested(port: PortRecord) -> bool:
    return bool(port.tests) or _passed(port, "test")


def _changed_shaders(old: Run, new: Run, before: PortRecord | None, after: PortRecord) -> set[str]:
    was, now = old.manifest(before) if before else None, new.manifest(after)
    return builds.changed_sources(was, now) if was and now else set()


def _covers(old: Run, new: Run) -> bool:
    """A wider selection hides nothing, so what it lacks is really lost."""
    return old.asked == new.asked or (new.record.full >= old.record.full and not any(new.asked[1:]))


def _compare_statuses(earlier: Earlier, before: PortRecord | None, after: PortRecord) -> Moved:
    covers = _covers(earlier.old, earlier.new)
    if before is None or not _tested(before):
        failed = replace(after, tests=after.unexpected)
        return compare_tests(replace(after, tests=()), failed, earlier, same_selection=covers)
    if _tested(after):
        return compare_tests(*affected.in_common(before, after), earlier, same_selection=covers)
    lost = Finding("test", "change", f"{count(len(before.tests), 'test')} did not run")
    return Moved([], [lost] if before.tests else [])


def _compare_port(
    earlier: Earlier, before: PortRecord | None, after: PortRecord, ignore: Sequence[str]
) -> Iterator[Finding]:
    old, new = earlier.old, earlier.new
    if before and _tested(before) and _tested(after):
        yield from compare_suites(before, after)
        yield from compare_work(before, after)
        yield from compare_pictures(before, after)
        yield from compare_checks(before, after)
        yield from compare_findings(*affected.in_common(before, after))
        yield from affected.left_out(before, after)
        if not (before.unaffected or after.unaffected):
            yield from compare_coverage(before, after, same_selection=_covers(old, new))
        yield from compare_costs(before, after)
    if before is None or "skipped" in (before.status, after.status):
        return
    yield from compare_inputs(old, new, before, after)
    yield from compare_checkouts(old, new, before, after)
    yield from builds.compare_dependencies(before, after)
    yield from builds.compare_drivers(before, after)
    if all(port.package or _passed(port, "spirv") for port in (before, after)):
        was, now = old.manifest(before), new.manifest(after)
        if was and now:
            yield from builds.compare_modules(was, now)
        elif before.spirv.modules != after.spirv.modules:
            yield Finding("spirv", "change", f"{before.spirv.modules:,} -> {count(after.spirv.modules, 'module')}")
    yield from builds.compare_packages(before, after)
    yield from compare_times(new, after, earlier.times(before))
    yield from _compare_logs(old, new, before, after, ignore)


def _compare_logs(old: Run, new: Run, before: PortRecord, after: PortRecord, ignore: Sequence[str]) -> list[Finding]:
    first, second = old.file(before.log), new.file(after.log)
    if first is None or second is None:
        missing = f"{new.id}/{after.log}" if first else f"{old.id}/{before.log}"
        return [Finding("lines", "change", f"the logs were not compared: {missing} is missing")]
    if filecmp.cmp(first, second, shallow=False):
        return []
    try:
        return [found for found in diff_logs(first, second, ignore=ignore) if found.kind in _FROM_LOGS]
    except InputError as error:
        return [Finding("lines", "change", f"the logs were not compared: {error.message}")]
