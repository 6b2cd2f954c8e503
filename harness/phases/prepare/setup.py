"""setup and check-sanity."""

from harness.phases.context import WORK, Context
from harness.phases.result import NOTHING, PhaseResult
from harness.store.files import make_folder


def setup(context: Context) -> PhaseResult:
    jail, log = context.jail, context.log
    engine, base = jail.engine, jail.base.record
    log.line(f"=>> Engine: {engine.name} ({engine.version})")
    log.line(f"=>> Jail: {base.name}, {jail.architecture}, {len(base.packages)} packages")
    for guarantee in engine.guarantees_off:
        log.line(f"=>> NOT ISOLATED: {guarantee}")
    for name in ("src", "build", "stage"):
        make_folder(context.state / WORK / name)
    make_folder(context.modules)
    return PhaseResult(engine=engine.name)


def check_sanity(context: Context) -> PhaseResult:
    port = context.port
    if port.recipe.license:
        context.log.line(f"===>  License {port.recipe.license} accepted by the user")
    for name, value in port.options.items():
        context.log.line(f"===>  Option {name}={'ON' if value else 'OFF'}")
    for remark in context.plan.advice:
        context.log.line(f"=>> {remark}")
    return NOTHING
