"""`findings.sarif`: what the checks found, in SARIF 2.1.0, for code scanning and for editors."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from harness import __version__
from harness.errors import InputError
from harness.recipe.port import RECIPE, Port
from harness.report.findings import Group, gist, groups_of
from harness.report.places import source_place, suite_place
from harness.runs.folder import TREE
from harness.runs.run import Run
from harness.runs.wording import visible
from harness.store.files import digest, write_json
from harness.store.records import Finding, PortRecord
from harness.suites.own_sources import name_of_own, published_name

Json = dict[str, object]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_UNCHECKED = "unchecked"
RULES = {
    "races": "Invocations use the same memory with nothing to order them, or not all of them reach a barrier.",
    "uninitialized": "A result depends on memory or on a variable that nothing wrote.",
    "bounds": "An index lies outside its buffer or array.",
    "undefined": "A shader uses a result that Vulkan leaves undefined.",
    "sync": "A barrier, a wait for a fence, a flush or an invalidation is missing.",
    "subgroups": "A test fails with subgroups of another size.",
    "precision": "A test fails with other results of arithmetic that Vulkan allows.",
    "limits": "A program needs more than the device profile offers.",
    _UNCHECKED: "A check could not run on a module.",
}


def write_sarif(run: Run, tree: Path | None, path: Path) -> None:
    """Paths start at the top of the repository that holds `tree`, the ports tree, and else at the tree."""
    record = run.record
    found = [(port, groups) for port in record.ports if (groups := groups_of(port))]
    prefix = _in_repository(tree) if tree and found else Path()
    results = [result for port, groups in found for result in _results(run, port, groups, prefix)]
    names = {check for port in record.ports for suite in port.suites for check in suite.checks}
    names |= {str(result["ruleId"]) for result in results}
    rules = [{"id": name, "shortDescription": {"text": RULES.get(name, name)}} for name in sorted(names)]
    # With a port that was not tested, a finding that is no longer there need not have been mended.
    whole = run.is_yardstick and all(port.tests or port.green for port in record.ports)
    one = {
        "tool": {"driver": {"name": "harness", "version": record.harness or __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": whole}],
        "results": results,
    }
    write_json(path, {"$schema": _SCHEMA, "version": "2.1.0", "runs": [one]})


def _in_repository(tree: Path) -> Path:
    tree = tree.resolve()
    return tree.relative_to(next((top for top in (tree, *tree.parents) if os.path.exists(top / ".git")), tree))


def _results(run: Run, record: PortRecord, groups: list[Group], prefix: Path) -> Iterator[Json]:
    from harness.runs.restore.checkout import kept_port

    port = None
    with suppress(InputError):
        port = kept_port(run.folder / TREE, record.origin)
    for group in groups:
        finding = group.finding
        text = f"{group.message}\n{'; '.join(filter(None, (group.facts, group.reach)))}"
        # Its own line is left out, so that a finding stays the same one when the text above it changes.
        identity = (finding.file or finding.shader, finding.variable, gist(finding)) if finding else list(group.shaders)
        yield {
            "ruleId": finding.check if finding else _UNCHECKED,
            "level": "note" if group.excused_by else "error",
            "message": {"text": _plain(text if finding else f"{group.headline}\n{group.reach}")},
            "locations": [_location(record, port, group, prefix)],
            "occurrenceCount": len(group.tests),
            "partialFingerprints": {"harness/v1": digest([record.name, group.checks, identity])},
            "suppressions": [{"kind": "external", "justification": group.excused_by}] if group.excused_by else [],
            "properties": {"port": record.name, "tests": len(group.names), "shaders": list(group.shaders)},
        }


def _plain(text: str) -> str:
    """In a message, `[words](target)` would be a link."""
    return visible(text).replace("](", "] (")


def _location(record: PortRecord, port: Port | None, group: Group, prefix: Path) -> Json:
    finding = group.finding
    own = source_place(port, finding) if port and finding else None
    named = finding and (finding.file or finding.shader)
    artifact: Json
    if record.origin.startswith("run/") and not port:  # it has no recipe, and its files are named from the repository
        artifact, line = {"uri": _uri(named or record.log)}, (finding and finding.line) or 1
    elif finding and named and port and port.checkout and not own and (name := published_name(port, named)):
        artifact, line = {"uri": _uri(name)}, finding.line or 1
    elif finding and finding.file and finding.line and not own:
        artifact = {"uri": _uri(finding.file.lstrip("/")), "uriBaseId": "UNPACKED_SOURCE"}
        line = finding.line
    elif port:
        path, line = own or suite_place(port, group.tests[0].suite)
        artifact = {"uri": _uri(name_of_own(port, path) if port.is_project else str(prefix / port.name_at_home(path)))}
    else:
        artifact, line = {"uri": _uri(str(prefix / "recipes" / record.origin / RECIPE))}, 1
    physical: Json = {"artifactLocation": artifact, "region": {"startLine": line}}
    if finding and finding.line == line and finding.excerpt:
        physical["contextRegion"] = _context(finding)
    logical = [{"name": finding.function, "kind": "function"}] if finding and finding.function else []
    return {"physicalLocation": physical, "logicalLocations": logical}


def _uri(path: str) -> str:
    return quote(path, errors="surrogateescape")


def _context(finding: Finding) -> Json:
    first, snippet = finding.excerpt_start, {"text": "".join(f"{line}\n" for line in finding.excerpt)}
    return {"startLine": first, "endLine": first + len(finding.excerpt) - 1, "snippet": snippet}
