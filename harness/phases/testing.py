"""test: hand the finished build to the suites."""

import functools
from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Limits
from harness.errors import PortError
from harness.phases.compile.debug_modules import debug_modules
from harness.phases.context import Context
from harness.phases.prepare.foreign import needs_of_tests
from harness.phases.prepare.requirements import Requirements
from harness.phases.progress import tell_test
from harness.phases.result import PhaseResult
from harness.recipe.port import PREFIX
from harness.spirv.compiler import read_manifest
from harness.store.cache import LOCAL
from harness.store.files import copy_tree, digest
from harness.suites.costs import measure_costs
from harness.suites.run import run_suites
from harness.suites.session import Making, Session
from harness.suites.verdict.foresight import Foresight


def session_of(context: Context) -> Session:
    port, plan, products, built = context.port, context.plan, context.products, context.earlier.built
    assert built
    package = built.package
    ports, packages, foreign = needs_of_tests(context)
    payloads = {port.origin: package.payload} | {origin: plan.needs[origin].payload for origin in ports}
    inputs, settings, foresight = context.resolution.inputs, context.settings, Foresight()

    def copy_work(target: Path) -> None:
        copy_tree(products.need("trees", built.id), target)

    return Session(
        port=port,
        jail=context.jail,
        selection=context.settings.selection,
        build_id=LOCAL + built.id if context.earlier.incremental else built.id,
        packages=packages,
        foreign=foreign,
        build_packages=Requirements(plan, context.jail).to_build().packages,
        prefix=lambda: products.installed(payloads, PREFIX),
        prefix_key=digest(payloads),
        copy_tree=copy_work,
        tree=lambda: products.need("trees", built.id),
        debug_modules=functools.cache(lambda: debug_modules(context, built)),
        modules=lambda: products.need("modules", built.id),
        manifest=read_manifest(built.folder),
        making=Making(inputs.all, inputs.key("patch"), payloads, settings.force, settings.remembered),
        scratch=context.scratch,
        run_folder=context.run_folder,
        run_id=plan.run_id,
        jobs=context.jobs,
        limits=Limits(memory=context.settings.memory, processes=context.settings.processes),
        ccache=context.settings.ccache and context.settings.cache,
        reuse=context.settings.cache and not (context.settings.force or context.settings.retest),
        store=context.settings.cache,
        log=context.log.line,
        progress=context.progress,
        ended=foresight.before(functools.partial(tell_test, context.observer, port.origin)),
        foresight=foresight,
    )


def test(context: Context) -> PhaseResult:
    context.announce("Testing")
    session = session_of(context)
    if session.selection.mutate:
        from harness.suites.mutation.run import run_mutation

        return PhaseResult(tests=run_mutation(session))
    results = run_suites(session)
    if session.selection.costs:
        costs = measure_costs(session)
        results = replace(results, costs=costs.measured, unmeasured=costs.unmeasured)
    return PhaseResult(tests=results, error=PortError("\n".join(results.faults)) if results.faults else None)
