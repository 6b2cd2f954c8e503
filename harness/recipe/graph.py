"""Which ports need which."""

import graphlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from harness.errors import InputError
from harness.recipe.build_systems import BUILD_SYSTEMS
from harness.recipe.port import RECIPE, Port, is_port
from harness.recipe.schema import Depends
from harness.recipe.tree import load_port, origins, recipe_error
from harness.text import suggest

BUILD_KINDS = ("fetch", "extract", "patch", "build", "lib")
RUN_KINDS = ("lib", "run")


def dependencies(port: Port, kinds: Collection[str]) -> list[str]:
    names = {name for kind in kinds for name in getattr(port.recipe.depends, kind)}
    if "run" in kinds and port.recipe.uses:
        names.update(BUILD_SYSTEMS[port.recipe.uses].run)
    return sorted(names)


def needed_ports(port: Port) -> list[str]:
    names = {*dependencies(port, Depends.__struct_fields__), *(n for s in port.recipe.tests for n in s.depends)}
    return sorted(filter(is_port, names))


def load_graph(
    tree: Path,
    wanted: Iterable[str],
    options: Mapping[str, bool] | None = None,
    *,
    debug_info: bool = False,
    recorded: Mapping[str, Mapping[str, bool]] | None = None,
) -> dict[str, Port]:
    """The wanted ports and all that they need, each after what it needs. `options` reach the wanted ones only.

    `recorded` are the options that each port had in an earlier run.
    """
    had = recorded or {}
    loaded = (load_port(tree, origin, options or had.get(origin), debug_info=debug_info) for origin in wanted)
    ports = {port.origin: port for port in loaded}
    known = {name for port in ports.values() for name in port.options}
    for name in (options or {}).keys() - known:
        raise InputError(f'unknown option "{name}"', suggest(name, known))
    needs: dict[str, list[str]] = {}
    pending = list(ports)
    for origin in pending:
        needs[origin] = needed_ports(ports[origin])
        for other in needs[origin]:
            if other in ports:
                continue
            if not (tree / "recipes" / other / RECIPE).is_file():
                message = f'depends on "{other}", which is not in the tree'
                raise recipe_error(ports[origin], other, message, suggest(other, origins(tree)))
            ports[other] = load_port(tree, other, had.get(other))
            pending.append(other)
    try:
        return {origin: ports[origin] for origin in graphlib.TopologicalSorter(needs).static_order()}
    except graphlib.CycleError as error:
        ring = error.args[1][:0:-1]
        first = ring.index(min(ring))  # the same cycle reads the same from any of its ports
        cycle = " -> ".join([*ring[first:], *ring[: first + 1]])
        raise InputError(f"dependency cycle: {cycle}", "remove one of these dependencies") from None
