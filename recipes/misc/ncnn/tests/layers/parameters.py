"""Each layer's parameters, with the names, ids and defaults that its `load_param` has in the source being tested."""

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

CUSTOM_LAYER = "SquarePlus"
_GET = re.compile(r"(\w+)(?:\[(\d)\])? = pd\.get\((\d+), (.*)\);")

Values = dict[str, Any]


@dataclass(frozen=True)
class Parameter:
    id: int
    default: str  # as written in C++

    def parse(self, text: str) -> Any:
        if self.default == '""':
            return text.replace("/", ",")
        if self.default == "Mat()":
            return [_number(item) for item in text.split("/")]
        return _number(text)


def _number(text: str) -> int | float:
    return int(text) if re.fullmatch(r"-?\d+", text) else float(text)


def _layer_folder() -> Path:
    return Path(os.environ["WRKSRC"], "src/layer")


def vulkan_layers() -> set[str]:
    """In lower case."""
    return {path.name.removesuffix("_vulkan.cpp") for path in (_layer_folder() / "vulkan").glob("*_vulkan.cpp")}


@cache
def parameters_of(layer: str) -> dict[str, Parameter]:
    custom = Path(__file__).parents[1] / "program/squareplus.h"
    source = custom if layer == CUSTOM_LAYER else _layer_folder() / f"{layer.lower()}.cpp"
    return {name + index: Parameter(int(id), default) for name, index, id, default in _GET.findall(source.read_text())}


def with_defaults(layer: str, given: Values) -> Values:
    """Adds each default that is a number or another parameter."""
    values = dict(given)
    for name, parameter in parameters_of(layer).items():
        if parameter.default in values:
            values.setdefault(name, values[parameter.default])
        elif re.fullmatch(r"-?[\d.]+f?", parameter.default):
            values.setdefault(name, _number(parameter.default.removesuffix("f")))
    return values
