"""The one form of a recipe that keys hash and packages store, however it was spelt, loaded or sent to a worker.

Defaults are left out, so that a new field changes no key. msgspec's `omit_defaults` compares by identity,
and so writes a default that was spelt out or unpickled.
"""

import functools
import hashlib
from typing import Any

import msgspec

from harness.recipe.schema import Section, Spirv


@functools.cache
def _defaults(kind: type[Section]) -> dict[str, object]:
    return {
        field.name: field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        for field in msgspec.structs.fields(kind)
    }


def canonical(value: object, *, ordered: bool = False) -> Any:
    """Mappings are sorted, except below `spirv`, where their order names and orders the modules."""
    if isinstance(value, Section):
        return {
            name: canonical(part, ordered=ordered or isinstance(value, Spirv))
            for name, default in _defaults(type(value)).items()
            if (part := getattr(value, name)) != default
        }
    if isinstance(value, dict):
        return {key: canonical(value[key], ordered=ordered) for key in (value if ordered else sorted(value))}
    if isinstance(value, tuple | list):
        return [canonical(item, ordered=ordered) for item in value]
    return value


def recipe_digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(canonical(parts))).hexdigest()
