"""setup and check-sanity."""

from harness.phases.context import Build
from harness.phases.prepare.sanity import advice, check_port
from harness.runs.build import stored


def setup(build: Build) -> None:
    jail, log = build.jail, build.log
    engine, base = jail.engine, jail.base.record
    build.engine_name = engine.name
    log.line(f"=>> Engine: {engine.name} ({engine.version})")
    log.line(f"=>> Jail: {base.name}, {jail.architecture}, {len(base.packages)} packages")
    for guarantee in engine.guarantees_off:
        log.line(f"=>> NOT ISOLATED: {guarantee}")
    for name in ("src", "build", "stage"):
        (build.state / stored.WORK / name).mkdir(parents=True)
    build.modules.mkdir()


def check_sanity(build: Build) -> None:
    port = build.port
    check_port(port)
    if port.recipe.license:
        build.log.line(f"===>  License {port.recipe.license} accepted by the user")
    for name, value in port.options.items():
        build.log.line(f"===>  Option {name}={'ON' if value else 'OFF'}")
    for remark in advice(port):
        build.log.line(f"=>> {remark}")
