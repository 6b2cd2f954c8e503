"""The dependency phases. One layer holds all that the build needs; each phase reports its share."""

from collections.abc import Iterable

from harness.jail.foreign.choose import Foreign
from harness.jail.jail import Resolved
from harness.jail.locks import request_of
from harness.phases.context import Context
from harness.phases.plan import lock_command
from harness.phases.prepare.pinning import check_pinned, pinned_foreign
from harness.phases.result import NOTHING, PhaseResult
from harness.phases.testing import session_of
from harness.recipe.foreign import bare_name
from harness.recipe.graph import dependencies
from harness.recipe.port import is_port
from harness.suites.costs import RADV
from harness.suites.roots import Wanted, roots_of_driver, roots_of_tests
from harness.suites.running.environment import SuiteEnvironment


def install(context: Context) -> PhaseResult:
    root = context.resolution.root
    context.progress(f"{len(root.packages)} packages")
    context.jail.root(root, context.log.line)
    if context.jail.pins:
        context.jail.archive.share(root.everything)
    for package in root.packages:
        context.log.line(f"Installing /packages/All/{package.name}-{package.version}.deb")
    for origin in context.resolution.payloads:
        need = context.plan.needs[origin]
        context.log.line(f"Installing /packages/All/port-{need.name}-{need.version}.deb")
    return NOTHING


def report(context: Context) -> PhaseResult:
    names = dependencies(context.port, [context.phase.removesuffix("-depends")])
    _found(context, names, context.resolution.root, context.resolution.foreign)
    return NOTHING


def report_run(context: Context) -> PhaseResult:
    """They are not in the build root, but a package that cannot be installed is of no use."""
    if names := dependencies(context.port, ["run"]):
        packages = context.plan.closure(names)[1]
        check_pinned(context.plan, context.jail, [Wanted("the run dependencies", request_of(packages))])
        _found(context, names, context.jail.resolve(packages), context.resolution.to_run)
    return NOTHING


def report_test(context: Context) -> PhaseResult:
    plan, jail, recipe = context.plan, context.jail, context.recipe
    if context.settings.selection.costs:
        check_pinned(plan, jail, roots_of_driver(jail, RADV))
    if recipe.tests:
        environment = SuiteEnvironment(session := session_of(context))
        check_pinned(plan, jail, roots_of_tests(jail, recipe, environment.shared_names, environment.drivers))
        foreign = pinned_foreign(plan, jail, session.foreign, environment.shared, "test") if session.foreign else None
        names = {*recipe.depends.test, *(name for suite in recipe.tests for name in suite.depends)}
        _found(context, sorted(names), environment.shared, foreign)
    if jail.unpinned:
        context.log.line(f"=>> The lock does not pin: {', '.join(dict.fromkeys(jail.unpinned))}")
        context.log.line(f"=>> Those are today's packages; `{lock_command(context.port)}` pins them")
    return NOTHING


def _found(context: Context, names: Iterable[str], root: Resolved, foreign: Foreign | None) -> None:
    versions = {package.name: package.version for package in root.everything}
    for package in foreign.packages if foreign else ():
        versions[f"{package.path.partition('/')[0].removesuffix('-forge')}:{bare_name(package.name)}"] = package.version
    for name in names:
        registry, _, text = name.partition(":")
        if is_port(name):
            kind, version = "port", context.plan.needs[name].version
        elif text:
            kind, version = "package", versions.get(f"{registry}:{bare_name(text)}", "as the fetch phase lists")
        else:
            kind, version = "package", versions.get(name, "provided by another")
        context.log.line(f"===>   {context.port.pkgname} depends on {kind}: {name} - found ({version})")
