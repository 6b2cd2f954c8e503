"""test: hand the finished build to the suites."""

from pathlib import Path

from harness.engines.protocol import Limits
from harness.errors import PortError
from harness.phases.context import Build
from harness.recipe.graph import BUILD_KINDS, dependencies
from harness.runs.build import stored
from harness.spirv.compiler import read_manifest
from harness.store.files import copy_tree, digest
from harness.suites.run import run_suites
from harness.suites.session import Session


class TestsFailed(PortError):
    """The results say why."""


def session_of(build: Build) -> Session:
    assert build.built
    port, plan, cache = build.port, build.plan, build.cache
    package = stored.read_facts(build.built).package
    assert package
    of_suites = (name for suite in port.recipe.tests for name in suite.depends)
    ports, packages = plan.closure([*dependencies(port, ("lib", "run", "test")), *of_suites, *package.libraries])
    build_ports, build_packages = plan.closure(dependencies(port, BUILD_KINDS))
    if any(suite.runner == "ctest" for suite in port.recipe.tests):  # it runs programs of the build tree
        ports = sorted({*ports, *build_ports})
    payloads = {port.origin: package.payload} | {origin: plan.needs[origin].payload for origin in ports}

    def copy_work(target: Path) -> None:
        copy_tree(stored.part(cache, "trees", package.sha256), target)

    return Session(
        port=port,
        jail=build.jail,
        selection=build.settings.selection,
        build_id=build.inputs.key(),
        packages=tuple(packages),
        build_packages=tuple(build_packages),
        prefix=lambda: stored.installed(cache, payloads),
        prefix_key=digest(payloads),
        copy_tree=copy_work,
        modules=lambda: stored.part(cache, "modules", package.sha256),
        manifest=read_manifest(build.built),
        run_folder=build.run_folder,
        run_id=plan.run_id,
        jobs=build.jobs,
        limits=Limits(memory=build.settings.memory, processes=build.settings.processes),
        ccache=build.settings.ccache and build.settings.cache,
        reuse=build.settings.cache and not (build.settings.force or build.settings.retest),
        store=build.settings.cache,
        log=build.log.line,
        progress=build.progress,
    )


def test(build: Build) -> None:
    build.announce("Testing")
    results = build.results = run_suites(session_of(build))
    red = sum(not result.green for result in results.tests)
    reasons = [f"{red} of {len(results.tests)} tests had an unexpected result"] if red else []
    if reasons or results.errors:
        raise TestsFailed("\n".join([*reasons, *results.errors]))
