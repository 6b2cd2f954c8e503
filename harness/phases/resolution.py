"""A plan's dependencies as exact packages, and with them all the inputs of its build."""

from msgspec import Struct

from harness.errors import InputError
from harness.inputs.build import BuildInputs, Surroundings, build_inputs
from harness.jail.jail import Jail, Resolved
from harness.jail.locks import LOCK, Pins
from harness.phases.plan import Plan
from harness.recipe.graph import BUILD_KINDS, dependencies
from harness.recipe.plist import Plist, read_plist
from harness.spirv.compiler import PACKAGES


class Resolution(Struct, frozen=True, kw_only=True):
    inputs: BuildInputs
    root: Resolved
    compiler: Resolved | None
    payloads: dict[str, str]  # by origin: the ports that are installed for the build
    plist: Plist | None

    @property
    def pins(self) -> Pins:
        return {resolved.request: resolved.everything for resolved in (self.root, self.compiler) if resolved}


def resolve(plan: Plan, jail: Jail) -> Resolution:
    """`jail` must hold the plan's pins."""
    port = plan.port
    ports, packages = plan.closure(dependencies(port, BUILD_KINDS))
    root = jail.resolve(packages)
    compiler = jail.resolve(PACKAGES) if port.recipe.spirv else None
    for resolved in (root, compiler):
        if plan.pins and resolved and resolved.request not in plan.pins:
            lock, wanted = port.home / "recipes" / port.origin / LOCK, resolved.request or "none"
            hint = f"run `harness lock {port.origin}`, with the same options"
            raise InputError(f"{lock}: does not pin the dependencies as they are now ({wanted})", hint)
    named, _ = plan.closure(dependencies(port, (*BUILD_KINDS, "run")))
    plist, payloads = read_plist(port, jail.architecture), {origin: plan.needs[origin].payload for origin in ports}
    around = Surroundings(
        architecture=jail.architecture,
        base=jail.identity,
        packages=root.everything,
        compiler=compiler.packages if compiler else (),
        payloads=payloads,
        names={origin: plan.needs[origin].name for origin in named},
    )
    inputs = build_inputs(port, plist, around)
    return Resolution(inputs=inputs, root=root, compiler=compiler, payloads=payloads, plist=plist)
