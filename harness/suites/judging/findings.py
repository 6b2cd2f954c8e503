"""From what the checks saw during a test to the findings of its record."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from harness.guest.protocol.checks import Found, OfModule, Seen
from harness.store.records import Finding, TestRecord, Unchecked
from harness.suites.judging.proof import failed_by_itself
from harness.suites.judging.source_files import Sources
from harness.text import decode

_AROUND = 2  # lines of source on either side
_LONGEST_LINE = 300
_NUMBERS = re.compile(r"(?<![\w:])-?\d+(?:\.\d+)?")  # of invocations, indices and bytes, but not of lines


def with_seen(test: TestRecord, seen: Seen, sources: Sources) -> TestRecord:
    """The status stays the test's own: a finding is no reason for another try, and the baselines judge it last."""
    if not seen.found and not seen.not_checked:
        return test
    found = [each for each in seen.found if failed_by_itself(test) or not each.tentative]
    findings = grouped([*test.findings, *(_finding(each, sources) for each in found)])
    unchecked = [
        Unchecked(check=each.check, module=next(iter(_shaders(each, sources)), ""), reason=each.reason)
        for each in seen.not_checked
    ]
    return replace(
        test,
        findings=tuple(each if each.excerpt else _with_excerpt(each, sources) for each in findings),
        unchecked=tuple(dict.fromkeys((*test.unchecked, *unchecked))),
    )


def grouped(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The first of those that differ only in their numbers, or in the variant of their shader."""
    first: dict[tuple[object, ...], Finding] = {}
    for each in findings:
        place = (each.file, each.line) if each.line else (each.function, each.instruction)
        first.setdefault((each.check, each.shader, place, each.variable, _NUMBERS.sub("", each.message)), each)
    return tuple(first.values())


def _shaders(module: OfModule, sources: Sources) -> list[str]:
    if not (module.sha256 or module.body or module.name):
        return []
    return [sources.locate(name, module) or name for name in sources.shaders.sources(module)]


def _finding(found: Found, sources: Sources) -> Finding:
    file, shaders = sources.locate(found.file, found), _shaders(found, sources)
    shader = file if file in shaders else next(iter(shaders), None)
    message = sources.in_message(found.message, found, found.file)
    if others := [name for name in shaders if name != shader]:
        message += f" (the same module is also made of {', '.join(others)})"
    return Finding(
        check=found.check,
        message=message,
        file=file,
        line=found.line,
        variable=found.variable or None,
        shader=shader,
        function=found.function or None,
        instruction=found.instruction or None,
    )


def _with_excerpt(finding: Finding, sources: Sources) -> Finding:
    if not finding.file or not finding.line or (content := sources.read(finding.file)) is None:
        return finding
    lines = re.split(r"\r\n|\r|\n", decode(content, "replace").rstrip())
    if finding.line > len(lines):  # it is not the file that was compiled
        return finding
    start = max(1, finding.line - _AROUND)
    excerpt = tuple(line[:_LONGEST_LINE] for line in lines[start - 1 : finding.line + _AROUND])
    return replace(finding, excerpt=excerpt, excerpt_start=start)
