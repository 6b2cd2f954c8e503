"""The shader compilers that do not come from the base system's archive, and which of them a port needs."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from harness.errors import HostError, InputError
from harness.guest.protocol.compiler import Task
from harness.guest.spirv.compilers.table import LANGUAGES
from harness.jail.jail import Jail
from harness.jail.locks import Pins, pinned
from harness.jail.tools import Tool, fetch_packages, pin_tool, secure_tool
from harness.recipe.schema import ShaderSet
from harness.spirv.languages import possible_languages

TOOLS = {
    name: Tool(name, tuple(row["keep"]), {machine: pinned(*lines) for machine, lines in row["packages"].items()})
    for name, row in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items()
}
NEWER_SHADERC = TOOLS["shaderc-2026.3"]


def tools_for(tasks: Iterable[Task]) -> list[Tool]:
    names = {name for task in tasks for name in (task.compiler, LANGUAGES[task.language].tool) if name}
    return [TOOLS[name] for name in sorted(names)]


def _needs(sets: Sequence[ShaderSet]) -> tuple[set[str | None], set[str | None]]:
    """The tools that the sets need for certain, and the others that they may need."""
    found = {(LANGUAGES[name].tool, sure) for shaders in sets for name, sure in possible_languages(shaders)}
    certain = {name for name, sure in found if sure} | {shaders.compiler for shaders in sets}
    return certain, {name for name, _ in found} - certain


def pin_compilers(jail: Jail, sets: Sequence[ShaderSet]) -> Pins:
    """All that the sets can need. One that only a pattern such as `shaders/*` may need is fetched when it does."""
    certain, possible = _needs(sets)
    pins = {}
    for name, tool in TOOLS.items():
        at_hand = tool.request in jail.pins if jail.pins else jail.architecture in tool.packages
        if name in certain:
            secure_tool(jail, tool)
        if name in certain or (name in possible and at_hand):
            pins[tool.request] = pin_tool(jail, tool)
    return pins


def fetch_possible(jail: Jail, sets: Sequence[ShaderSet], notify: Callable[[str], None]) -> set[str]:
    """Fetches for a lock those that the sets only may need. Gives the requests of those that cannot be had."""
    _, possible = _needs(sets)
    lacking = set()
    for tool in (tool for name, tool in TOOLS.items() if name in possible and jail.architecture in tool.packages):
        try:
            secure_tool(jail, tool)
            fetch_packages(jail, pin_tool(jail, tool), notify)
        except HostError as error:
            notify(f"{tool.name} is left out of the lock, which matters only if a shader needs it: {error.message}")
            lacking.add(tool.request)
    return lacking


def refuse_unpinned(tasks: Iterable[Task], jail: Jail, origin: str) -> None:
    for tool in tools_for(tasks) if jail.pins else ():
        if tool.request not in jail.pins:
            raise InputError(f"the lock of {origin} does not pin {tool.name}", f"run `harness lock {origin}`")
