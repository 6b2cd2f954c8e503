"""configure."""

import re

from harness.errors import PortError
from harness.phases.context import Context
from harness.phases.result import NOTHING, PhaseResult
from harness.phases.scripts import Scripts
from harness.phases.source.serving import serving
from harness.store.files import inside

_TRUTHS = {**dict.fromkeys(("1", "ON", "YES", "TRUE", "Y"), "ON"), **dict.fromkeys(("0", "NO", "FALSE", "N"), "OFF")}


def configure(context: Context) -> PhaseResult:
    context.announce("Configuring")
    with serving(context):
        Scripts(context, context.recipe.configure).whole_step(context.recipe.configure)
    if context.port.expect:
        _check_options(context)
    return NOTHING


def _check_options(context: Context) -> None:
    """CMake projects often turn an option off with a mere warning."""
    path = inside(context.folder("build"), "CMakeCache.txt")
    text = path.read_text(errors="replace") if path and path.is_file() else ""
    values = dict(re.findall(r"^([^#/\n][^:\n]*):\w+=(.*)$", text, re.MULTILINE))
    for name, wanted in context.port.expect.items():
        found = values.get(name)
        if found is None or _meaning(found) != _meaning(wanted):
            has = "lacks it" if found is None else f"has {name}={found}"
            message = f"an option expects {name}={wanted}, but CMake's cache {has}"
            raise PortError(message, "CMake did not take the option; its warnings in the log say why")
        context.log.line(f"===>  CMake took {name}={found}")


def _meaning(value: str) -> str:
    return "OFF" if value.upper() == "OFF" else _TRUTHS.get(value.upper(), value)
