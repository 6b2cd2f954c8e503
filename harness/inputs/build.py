"""The build key. Each input belongs to the first phase that it can change, so every phase has a key of its own."""

from typing import NamedTuple

from msgspec.structs import replace

from harness.credentials import without_credentials
from harness.errors import InputError
from harness.inputs.snapshot import file_inputs, patch_inputs
from harness.jail.jail import Jail, Resolved
from harness.jail.locks import LOCK
from harness.phases.plan import Plan
from harness.phases.table import POSITION
from harness.recipe.build_systems import BUILD_SYSTEMS
from harness.recipe.canonical import recipe_digest
from harness.recipe.graph import BUILD_KINDS, dependencies
from harness.recipe.plist import Plist, read_plist
from harness.recipe.port import Port
from harness.recipe.schema import Coverage, Option, OptionEffect, Recipe
from harness.sources.distfiles import distfile_of, downloaded
from harness.spirv.compiler import PACKAGES, compiler_digest
from harness.store.files import digest
from harness.store.records import DebianPackage

# Raised whenever the phases come to make other bytes of the same inputs.
PHASES_VERSION = "1"


class Inputs(NamedTuple):
    by_phase: dict[str, dict[str, str]]
    root: Resolved
    compiler: Resolved | None
    ports: list[str]  # those installed for the build
    plist: Plist | None

    @property
    def all(self) -> dict[str, str]:
        return {name: value for part in self.by_phase.values() for name, value in part.items()}

    def key(self, phase: str = "package") -> str:
        """The hash of all that can change the tree up to the end of the phase."""
        return digest([phase, [part for name, part in self.by_phase.items() if POSITION[name] <= POSITION[phase]]])

    @property
    def pins(self) -> dict[str, tuple[DebianPackage, ...]]:
        return {resolved.request: resolved.everything for resolved in (self.root, self.compiler) if resolved}


def build_recipe(port: Port) -> Recipe:
    """The recipe as evaluated, without what only tests and downloads read. Loading it gives the same build."""
    recipe = port.recipe
    sources = tuple(
        replace(
            source,
            url=tuple(map(without_credentials, source.url[:1])),
            mirrors=(),
            git=source.git and without_credentials(source.git),
        )
        for source in recipe.source
    )
    options = {}
    for name, value in sorted(port.options.items()):
        option = recipe.options[name]
        effect = OptionEffect(expect=(option.on if value else option.off).expect)
        options[name] = Option(default=True, on=effect) if value else Option(off=effect)
    return replace(
        recipe,
        source=sources,
        options=options,
        depends=replace(recipe.depends, test=()),
        tests=(),
        drivers=Recipe(name=recipe.name, version=recipe.version).drivers,
        coverage=Coverage(),
    )


def gather(plan: Plan, jail: Jail) -> Inputs:
    port, recipe = plan.port, build_recipe(plan.port)
    ports, packages = plan.closure(dependencies(port, BUILD_KINDS))
    root = jail.resolve(packages)
    compiler = jail.resolve(PACKAGES) if recipe.spirv else None
    for resolved in (root, compiler):
        if plan.pins and resolved and resolved.request not in plan.pins:
            message = (
                f"{port.folder / LOCK}: does not pin the dependencies as they are now ({resolved.request or 'none'})"
            )
            raise InputError(message, f"run `harness lock {port.origin}`, with the same options")
    plist = read_plist(port, jail.architecture)
    scripts = BUILD_SYSTEMS[recipe.uses].scripts if recipe.uses else {}
    distfiles = [distfile_of(port, source) for source in downloaded(port)]
    setup = {
        "harness phases": PHASES_VERSION,
        "architecture": jail.architecture,
        "epoch": str(port.epoch),
        "recipe version": f"{port.origin} {recipe.name} {recipe.version}",
        "recipe env": recipe_digest(recipe.env),
        **({"base system": jail.identity} if jail.identity else {}),
        **{f"option {name}": "ON" if value else "OFF" for name, value in port.options.items()},
        **{f"package {package.name}": f"{package.version} {package.sha256}" for package in root.everything},
        **{f"port {origin}": plan.needs[origin].payload for origin in ports},
        **file_inputs(port),
    }
    shaders = {"recipe spirv": recipe_digest(recipe.spirv)}
    if compiler:
        shaders["shader compiler"] = compiler_digest()
        shaders |= {f"compiler {package.name}": f"{package.version} {package.sha256}" for package in compiler.packages}
    description = (recipe.revision, recipe.comment, recipe.www, recipe.license, recipe.maintainer, recipe.depends)
    by_phase = {
        "setup": setup,
        "extract": {f"distfile {file.name}": file.sha256 for file in distfiles}
        | {"recipe source": recipe_digest(recipe.source, recipe.extract)},
        "patch": patch_inputs(port) | {"recipe patch": recipe_digest(recipe.patch)},
        "configure": {"recipe configure": recipe_digest(recipe.configure, scripts.get("configure"), recipe.options)},
        "spirv": shaders,
        "build": {"recipe build": recipe_digest(recipe.build, scripts.get("build"))},
        "stage": {"recipe stage": recipe_digest(recipe.stage, scripts.get("stage"), recipe.qa)},
        "check-plist": {"pkg-plist": digest(plist)} if plist else {},
        "package": {"recipe package": recipe_digest(description, _runtime_names(plan))},
    }
    return Inputs(by_phase, root, compiler, ports, plist)


def _runtime_names(plan: Plan) -> dict[str, str]:
    """A package names the packages of the ports that it needs."""
    ports, _ = plan.closure(dependencies(plan.port, (*BUILD_KINDS, "run")))
    return {origin: plan.needs[origin].name for origin in ports}
