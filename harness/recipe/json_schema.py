"""The recipe's JSON Schema, for editors."""

from typing import Any

import msgspec

from harness.recipe.schema import Recipe


def _as_yaml_reads_it(node: Any) -> Any:
    """An editor's YAML parser makes numbers of 1.10 and booleans of `no`, and one value stands for a list of one."""
    if isinstance(node, list):
        return [_as_yaml_reads_it(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: value if key == "default" else _as_yaml_reads_it(value) for key, value in node.items()}
    if node.get("type") == "string":
        return node | {"type": ["string", "number", "boolean"]}
    if node.get("type") == "boolean":
        return {"anyOf": [node, {"type": "string", "pattern": "^([Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$"}]}
    if node.get("type") == "array" and "items" in node:
        return {"anyOf": [node, node["items"]]}
    return node


def recipe_schema() -> dict[str, Any]:
    schema = _as_yaml_reads_it(msgspec.json.schema(Recipe))
    del schema["$defs"]["Recipe"]["required"]  # harness.yaml needs no name and no version; lint asks a port for them
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
