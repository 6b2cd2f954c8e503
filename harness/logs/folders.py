"""Compare two folders of logs, such as two runs of poudriere."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.logs.diff import compare, describe_cause
from harness.logs.explain import read_log
from harness.logs.findings import Finding, worst_first
from harness.logs.masks import masked
from harness.logs.model import Explanation

_LOG = re.compile(r"(.+?)\.(?:log|txt|build)(?:\.(?:gz|xz|bz2|zst))?")
# poudriere and sbuild name a log after the package and its version, which a new night may have changed.
_VERSION = re.compile(r"-\d[^-]*$|(?<!_)_\d[^_]*_[a-z0-9]+(?:-\d{4}-.*)?$")


def _logs_of(folder: Path) -> dict[str, Path]:
    home = folder / "logs" if any((folder / "logs").glob("*.log*")) else folder
    found = {
        match[1]: path for path in sorted(home.iterdir()) if path.is_file() and (match := _LOG.fullmatch(path.name))
    }
    if not found:
        raise InputError(f"{folder}: holds no log", "logs end in .log, .txt or .build, and may be compressed")
    groups = defaultdict(list)
    for stem in found:
        groups[_VERSION.sub("", stem)].append(stem)
    return {
        (name if len(stems) == 1 else s).replace("___", "/"): found[s] for name, stems in groups.items() for s in stems
    }


def diff_folders(old: Path, new: Path, *, ignore: Sequence[str] = ()) -> list[Finding]:
    before, after = _logs_of(old), _logs_of(new)
    findings: list[Finding] = []
    failures: dict[str, list[Finding]] = defaultdict(list)
    for name, path in after.items():
        try:
            log = read_log(path)
        except InputError as error:
            findings.append(replace(_not_compared(error), origin=name))
            continue
        try:
            found = compare(read_log(before[name]), log, ignore) if name in before else [*_alone(log.facts, "new")]
        except InputError as error:
            found = [_not_compared(error), *_alone(log.facts, "has no earlier log")]
        for finding in (replace(finding, origin=name) for finding in found):
            if finding.kind == "outcome" and finding.severity == "regression" and log.facts.cause:
                failures[_shared_cause(log.facts, name)].append(finding)
            else:
                findings.append(finding)
    findings += map(_as_one, failures.values())
    for verb, names in (
        ("only in the old folder", before.keys() - after.keys()),
        ("new", after.keys() - before.keys()),
    ):
        if names:
            summary = f"{len(names):,} log{'s' * (len(names) > 1)} {verb}"
            findings.append(Finding("port", "change", summary, details=tuple(sorted(names))))
    return worst_first(findings)


def _not_compared(error: InputError) -> Finding:
    return Finding("lines", "change", f"not compared: {error.message}")


def _alone(log: Explanation, why: str) -> Iterator[Finding]:
    if log.outcome == "fail":
        lines = (log.cause.line,) if log.cause else ()
        yield Finding("outcome", "regression", f"{why}, and fails: {describe_cause(log)}", new_lines=lines)


def _shared_cause(log: Explanation, name: str) -> str:
    """The cause, less the port's own names and places."""
    assert log.cause
    text = re.sub(r"^\S+?:\d+(:\d+)?:", "", log.cause.text.strip()[:1000])
    for own in filter(None, (log.package, log.origin, name)):
        text = text.replace(own, "")
    return f"{log.cause.kind} {masked([text])[0]}"


def _as_one(group: list[Finding]) -> Finding:
    if len(group) == 1:
        return group[0]
    names = tuple(finding.origin or "" for finding in group)
    details = (f"also: {', '.join(names[1:])}", *group[0].details)
    return replace(group[0], summary=f"{group[0].summary} ({len(names)} ports)", origins=names, details=details)
