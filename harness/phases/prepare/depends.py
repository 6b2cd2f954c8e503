"""The dependency phases. One layer holds all that the build needs; each phase reports its share."""

from collections.abc import Iterable

from harness.jail.jail import Resolved
from harness.phases.context import Build
from harness.phases.testing import session_of
from harness.recipe.graph import dependencies
from harness.recipe.port import is_port
from harness.suites.running.environment import SuiteEnvironment


def install(build: Build) -> None:
    root = build.inputs.root
    build.progress(f"{len(root.packages)} packages")
    build.jail.root(root, build.log.line)
    for package in root.packages:
        build.log.line(f"Installing /packages/All/{package.name}-{package.version}.deb")
    for origin in build.inputs.ports:
        need = build.plan.needs[origin]
        build.log.line(f"Installing /packages/All/port-{need.name}-{need.version}.deb")


def report(build: Build) -> None:
    _found(build, dependencies(build.port, [build.phase.removesuffix("-depends")]), build.inputs.root)


def report_run(build: Build) -> None:
    """They are not in the build root, but a package that cannot be installed is of no use."""
    if names := dependencies(build.port, ["run"]):
        _found(build, names, build.jail.resolve(build.plan.closure(names)[1]))


def report_test(build: Build) -> None:
    if build.recipe.tests:
        names = {*build.recipe.depends.test, *(name for suite in build.recipe.tests for name in suite.depends)}
        _found(build, sorted(names), SuiteEnvironment(session_of(build)).shared)


def _found(build: Build, names: Iterable[str], root: Resolved) -> None:
    versions = {package.name: package.version for package in root.everything}
    for name in names:
        kind = "port" if is_port(name) else "package"
        version = build.plan.needs[name].version if is_port(name) else versions.get(name, "provided by another")
        build.log.line(f"===>   {build.port.pkgname} depends on {kind}: {name} - found ({version})")
