"""A plan's dependencies as exact packages, and with them all the inputs of its build."""

import itertools

from msgspec import Struct
from msgspec.structs import replace

from harness.inputs.build import BuildInputs, Surroundings, build_inputs, package_inputs
from harness.jail.foreign.choose import Foreign
from harness.jail.jail import Jail, Resolved
from harness.jail.locks import Pins, request_of
from harness.jail.usual import usual_jail
from harness.phases.plan import Plan
from harness.phases.prepare.pinning import check_pinned, pinned_foreign
from harness.phases.prepare.requirements import Requirements
from harness.recipe.graph import BUILD_KINDS, dependencies
from harness.recipe.plist import Plist, read_plist
from harness.spirv.compiler import PACKAGES
from harness.spirv.tools import pin_compilers
from harness.suites.roots import Wanted


class Resolution(Struct, frozen=True, kw_only=True):
    inputs: BuildInputs
    root: Resolved
    compiler: Resolved | None
    tools: Pins  # the shader compilers that are no part of that root
    payloads: dict[str, str]  # by origin: the ports that are installed for the build
    plist: Plist | None
    foreign: Foreign | None = None  # what the build gets of PyPI and conda-forge
    to_run: Foreign | None = None  # what the package needs of them
    python: Resolved | None = None  # the root for which those were chosen, where the build's has no Python

    @property
    def pins(self) -> Pins:
        roots = {
            resolved.request: resolved.everything for resolved in (self.root, self.compiler, self.python) if resolved
        }
        foreign = {
            request: chosen for each in (self.foreign, self.to_run) if each for request, chosen in each.pins.items()
        }
        return {**roots, **self.tools, **foreign}


def resolve(plan: Plan, jail: Jail) -> Resolution:
    """`jail` must hold the plan's pins."""
    port, requirements = plan.port, Requirements(plan, jail)
    ports, packages, wanted = requirements.to_build()
    roots = [Wanted("the build's packages", request_of(packages))]
    roots += [Wanted("the shader compiler", request_of(PACKAGES))] if port.recipe.spirv else []
    check_pinned(plan, jail, roots, of_build=True)
    root = jail.resolve(packages)
    compiler = usual_jail(jail).resolve(PACKAGES) if port.recipe.spirv else None
    tools = (
        pin_compilers(usual_jail(jail), port.recipe.spirv.shaders) if port.recipe.spirv and not plan.only_glsl else {}
    )
    check_pinned(plan, jail, (Wanted("the shader compiler", request) for request in tools), of_build=True)
    foreign = pinned_foreign(plan, jail, wanted, root, "build") if wanted else None
    python, to_run = None, None
    if wanted := requirements.to_run().foreign:
        if "python3" not in packages:
            check_pinned(plan, jail, [Wanted("Python", "python3")], of_build=True)
            python = jail.resolve(["python3"])
        to_run = pinned_foreign(plan, jail, wanted, python or root, "run")
    named, _ = plan.closure(dependencies(port, (*BUILD_KINDS, "run")))
    plist, payloads = read_plist(port, jail.architecture), {origin: plan.needs[origin].payload for origin in ports}
    around = Surroundings(
        architecture=jail.architecture,
        base=jail.identity,
        packages=(*root.everything, *(foreign.packages if foreign else ())),
        compiler=(*(compiler.packages if compiler else ()), *itertools.chain(*tools.values())),
        payloads=payloads,
        names={origin: plan.needs[origin].name for origin in named},
    )
    inputs = build_inputs(port, plist, around)
    if to_run:  # the package's provenance and bill of materials name them
        more = [replace(p, name=f"{p.name} (run)") for p in to_run.packages if p not in around.packages]
        last = (*inputs.by_phase["package"], *package_inputs("package", more))
        inputs = replace(inputs, by_phase=inputs.by_phase | {"package": last})
    return Resolution(
        inputs=inputs,
        root=root,
        compiler=compiler,
        tools=tools,
        payloads=payloads,
        plist=plist,
        foreign=foreign,
        to_run=to_run,
        python=python,
    )
