"""The dependency phases. One layer holds all that the build needs; each phase reports its share."""

from collections.abc import Iterable

from harness.jail.jail import Resolved
from harness.phases.context import Context
from harness.phases.result import NOTHING, PhaseResult
from harness.phases.testing import session_of
from harness.recipe.graph import dependencies
from harness.recipe.port import is_port
from harness.suites.running.environment import SuiteEnvironment


def install(context: Context) -> PhaseResult:
    root = context.resolution.root
    context.progress(f"{len(root.packages)} packages")
    context.jail.root(root, context.log.line)
    for package in root.packages:
        context.log.line(f"Installing /packages/All/{package.name}-{package.version}.deb")
    for origin in context.resolution.payloads:
        need = context.plan.needs[origin]
        context.log.line(f"Installing /packages/All/port-{need.name}-{need.version}.deb")
    return NOTHING


def report(context: Context) -> PhaseResult:
    _found(context, dependencies(context.port, [context.phase.removesuffix("-depends")]), context.resolution.root)
    return NOTHING


def report_run(context: Context) -> PhaseResult:
    """They are not in the build root, but a package that cannot be installed is of no use."""
    if names := dependencies(context.port, ["run"]):
        _found(context, names, context.jail.resolve(context.plan.closure(names)[1]))
    return NOTHING


def report_test(context: Context) -> PhaseResult:
    if context.recipe.tests:
        names = {*context.recipe.depends.test, *(name for suite in context.recipe.tests for name in suite.depends)}
        _found(context, sorted(names), SuiteEnvironment(session_of(context)).shared)
    return NOTHING


def _found(context: Context, names: Iterable[str], root: Resolved) -> None:
    versions = {package.name: package.version for package in root.everything}
    for name in names:
        kind = "port" if is_port(name) else "package"
        version = context.plan.needs[name].version if is_port(name) else versions.get(name, "provided by another")
        context.log.line(f"===>   {context.port.pkgname} depends on {kind}: {name} - found ({version})")
