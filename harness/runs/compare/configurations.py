"""Comparing two configurations. Nearly every package may differ, so the compiler and its kin are told first."""

import re

from msgspec.structs import replace

from harness.errors import InputError
from harness.inputs.changes import Change
from harness.jail.configuration import DEFAULT_NAME, RELEASES, Configuration
from harness.logs.findings import Diff
from harness.runs.compare.builds import input_changes
from harness.runs.run import Run
from harness.runs.wording import count
from harness.store.inputs import read_inputs
from harness.store.records import PortRecord

# By the phase that failed, the packages that most likely did it.
_SUSPECTS = {
    "configure": ("cmake", "meson", "autoconf", "python3"),
    "spirv": ("libshaderc1", "spirv-tools"),
    "test": ("mesa-vulkan-drivers", "vulkan-validationlayers", "libvulkan1", "python3"),
}
_OF_ANY = ("libc6", "binutils", "libvulkan-dev", "glslc")


def configurations_of(run: Run) -> list[str]:
    return list(dict.fromkeys(port.configuration for port in run.record.ports))


def choose(run: Run, written: str) -> str:
    """The name of one of the run's configurations, from what the user wrote."""
    held = configurations_of(run)
    if (name := written if written in held else Configuration.named(written).name) not in held:
        hint = f"it has {', '.join(each or DEFAULT_NAME for each in held) or 'no port'}"
        raise InputError(f'the run {run.id} has no configuration "{written}"', hint)
    return name


def alone(run: Run, configuration: str) -> Run:
    """The run as if it held only this one, with its ports named by their origins."""
    ports = tuple(
        replace(port, configuration="", blocked_by=port.blocked_by and port.blocked_by.partition("@")[0])
        for port in run.record.ports
        if port.configuration == configuration
    )
    return Run(run.folder, replace(run.record, ports=ports))


def explained(diff: Diff, old: Run, new: Run, names: tuple[str, str]) -> Diff:
    """`old` and `new` each hold one configuration, and `names` are theirs."""
    before, after = map(Configuration.named, names)
    findings, told = [], set[str | None]()
    for finding in diff.findings:
        ports = old.port(finding.origin or ""), new.port(finding.origin or "")
        if ports[0] and ports[1] and finding.origin not in told and (finding.inputs or finding.kind == "outcome"):
            told.add(finding.origin)
            finding = replace(finding, inputs=_causes(ports[0], ports[1], before, after))
        elif finding.kind == "dependency":
            finding = replace(finding, details=tuple(sorted(finding.details, key=_rank)))
        findings.append(finding)
    return replace(diff, findings=tuple(findings))


def _rank(line: str) -> bool:
    return not re.match(r"(?:\+ |- )?(gcc|g\+\+|clang|libc6|cmake|meson|python3|mesa-vulkan-drivers) ", line)


def _causes(old: PortRecord, new: PortRecord, before: Configuration, after: Configuration) -> tuple[str, ...]:
    lines = []
    if (compilers := [_compiler(old, before), _compiler(new, after)])[0] != compilers[1]:
        lines.append(f"compiler {compilers[0]} -> {compilers[1]}")
    if before.flavor.sanitizers != after.flavor.sanitizers:
        lines.append("sanitizers " + " -> ".join("+".join(c.flavor.sanitizers) or "none" for c in (before, after)))
    if before.base != after.base:
        lines.append(f"base {before.base or RELEASES[0]} -> {after.base or RELEASES[0]}")
    changed = [change for part in input_changes(old, new) for change in part]
    packages = {change.name: change for change in changed if change.kind in ("package", "compiler")}
    lines += dict.fromkeys(str(change) for change in changed if _is_the_ports_own(change))
    phase = next((port.failure.phase for port in (new, old) if port.failure), "")
    named = [packages.pop(name) for name in (*_SUSPECTS.get(phase, ()), *_OF_ANY) if name in packages]
    lines += map(str, named)
    return (*lines, *([f"{count(len(packages), 'other package')} changed"] if packages else []))


def _is_the_ports_own(change: Change) -> bool:
    """Two runs may be of different commits. The rest follows from the configuration."""
    return change.kind in ("source", "patch", "file", "option", "distfile", "tests") or (
        change.kind == "recipe" and change.name != "package"
    )


def _compiler(port: PortRecord, configuration: Configuration) -> str:
    """Debian's `gcc` is an empty package with a version of its own, and `gcc-14` is the compiler."""
    program = configuration.flavor.compiler
    for inputs in (port.inputs, port.test_inputs):
        versions = {item.name: item.version for item in read_inputs(inputs) if item.kind == "package"}
        if usual := re.match(r"(?:\d+:)?(\d+)", versions.get(program, "")):
            version = versions.get(f"{program}-{usual[1]}", versions[program])
            return f"{program} {version.rpartition(':')[2]}"
    return "none"
