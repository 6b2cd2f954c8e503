"""A plan's dependencies as exact packages, and with them all the inputs of its build."""

import itertools

from msgspec import Struct

from harness.errors import InputError
from harness.inputs.build import BuildInputs, Surroundings, build_inputs
from harness.jail.jail import Jail, Resolved
from harness.jail.locks import Pins
from harness.phases.plan import Plan
from harness.recipe.graph import BUILD_KINDS, dependencies
from harness.recipe.plist import Plist, read_plist
from harness.recipe.port import LOCK
from harness.spirv.compiler import PACKAGES
from harness.spirv.tools import pin_compilers


class Resolution(Struct, frozen=True, kw_only=True):
    inputs: BuildInputs
    root: Resolved
    compiler: Resolved | None
    tools: Pins  # the shader compilers that are no part of that root
    payloads: dict[str, str]  # by origin: the ports that are installed for the build
    plist: Plist | None

    @property
    def pins(self) -> Pins:
        roots = {resolved.request: resolved.everything for resolved in (self.root, self.compiler) if resolved}
        return {**roots, **self.tools}


def resolve(plan: Plan, jail: Jail) -> Resolution:
    """`jail` must hold the plan's pins."""
    port = plan.port
    ports, packages = plan.closure(dependencies(port, BUILD_KINDS))
    root = jail.resolve(packages)
    compiler = jail.resolve(PACKAGES) if port.recipe.spirv else None
    tools = pin_compilers(jail, port.recipe.spirv.shaders) if port.recipe.spirv and not plan.only_glsl else {}
    for request in (*(resolved.request for resolved in (root, compiler) if resolved), *tools):
        if plan.pins and request not in plan.pins:
            lock, wanted = port.home / "recipes" / port.origin / LOCK, request or "none"
            hint = f"run `harness lock {port.origin}`, with the same options"
            raise InputError(f"{lock}: does not pin the dependencies as they are now ({wanted})", hint)
    named, _ = plan.closure(dependencies(port, (*BUILD_KINDS, "run")))
    plist, payloads = read_plist(port, jail.architecture), {origin: plan.needs[origin].payload for origin in ports}
    around = Surroundings(
        architecture=jail.architecture,
        base=jail.identity,
        packages=root.everything,
        compiler=(*(compiler.packages if compiler else ()), *itertools.chain(*tools.values())),
        payloads=payloads,
        names={origin: plan.needs[origin].name for origin in named},
    )
    inputs = build_inputs(port, plist, around)
    return Resolution(inputs=inputs, root=root, compiler=compiler, tools=tools, payloads=payloads, plist=plist)
