"""One task into one module, through a cache that is keyed by content, includes too."""

import hashlib
import json
import os
from typing import Any

from .binary import requirements, validation_error
from .glsl import compile_glsl, source_hash


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _recall(path: str) -> tuple[dict[str, Any], bytes] | None:
    try:
        with open(path, "rb") as file:
            checksum, rest = file.read().split(b"\n", 1)
    except (OSError, ValueError):
        return None
    if checksum.decode(errors="replace") != _sha256(rest):
        return None
    facts, code = rest.split(b"\n", 1)
    result = json.loads(facts)
    return (result, code) if all(source_hash(name) == known for name, known in result["reads"].items()) else None


def _remember(path: str, result: dict[str, Any], code: bytes) -> None:
    rest = json.dumps(result).encode() + b"\n" + code
    with open(path, "wb") as file:  # the checksum tells a torn file
        file.write(_sha256(rest).encode() + b"\n" + rest)


def _make(task: dict[str, Any], collected: bytes | None) -> tuple[dict[str, Any], bytes]:
    code, messages, reads = (collected, "", {}) if collected is not None else compile_glsl(task)
    result: dict[str, Any] = {"state": "failed", "messages": messages, "reads": reads}
    if code is None:
        return result, b""
    if error := validation_error(code, task["target"]):
        return result | {"state": "invalid", "messages": f"{task['source']}: error: invalid SPIR-V: {error}"}, b""
    capabilities, extensions = requirements(code)
    facts = {"sha256": _sha256(code), "size": len(code), "capabilities": capabilities, "extensions": extensions}
    return result | facts | {"state": "valid"}, code


def perform(task: dict[str, Any], tool: str, cache: str, output: str) -> dict[str, Any]:
    collected = None
    if task["collected"]:
        with open(task["collected"], "rb") as file:
            collected = file.read()
    own = source_hash(task["source"]) if collected is None else _sha256(collected)
    entry = os.path.join(cache, _sha256(json.dumps([tool, own, task], sort_keys=True).encode()))
    recalled = _recall(entry)
    result, code = recalled or _make(task, collected)
    if result["state"] == "valid":
        if not recalled:
            _remember(entry, result, code)
        with open(os.path.join(output, task["name"] + ".spv"), "wb") as file:
            file.write(code)
    return result | {"name": task["name"], "cached": bool(recalled), "reads": {}}
