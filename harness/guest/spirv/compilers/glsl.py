"""GLSL, compiled by libshaderc."""

import ctypes
import functools
import os
import re
from typing import Any

from ...protocol.compiler import Stage, Task
from .. import libshaderc as library
from .table import Output, Read

# For each stage, shaderc's number for a source that is of it, and for one that is unless a #pragma says otherwise.
_KINDS: dict[Stage, tuple[int, int]] = {
    "vertex": (0, 7),
    "fragment": (1, 8),
    "compute": (2, 9),
    "geometry": (3, 10),
    "tess_control": (4, 11),
    "tess_evaluation": (5, 12),
    "ray_generation": (14, 20),
    "any_hit": (15, 21),
    "closest_hit": (16, 22),
    "miss": (17, 23),
    "intersection": (18, 24),
    "callable": (19, 25),
    "task": (26, 28),
    "mesh": (27, 29),
}
_LEVELS = {"none": 0, "size": 1, "performance": 2}
_MAX_INCLUDE_DEPTH = 100
# Comments are matched first, so that a "#version" inside one is passed over.
_VERSION = re.compile(rb"/\*.*?\*/|//[^\n]*|(^[ \t]*#[ \t]*version\b[^\n]*\n?)", re.MULTILINE | re.DOTALL)


def with_preamble(text: bytes, name: str, preamble: bytes, preamble_name: str) -> bytes:
    """Insert after #version, with #line marks that keep each message at its own file and line."""
    end = next((match.end() for match in _VERSION.finditer(text) if match[1]), 0)
    resume = text.count(b"\n", 0, end) + 1
    before, after = f'\n#line 1 "{preamble_name}"\n', f'\n#line {resume} "{name}"\n'
    return text[:end] + os.fsencode(before) + preamble + os.fsencode(after) + text[end:]


@functools.cache
def _compiler() -> Any:
    return library.new_compiler()


def compile_task(task: Task, read: Read) -> Output:
    answers = []  # the library holds pointers into these

    def resolve(_: Any, wanted: bytes, angled: int, asking: bytes, depth: int) -> int:
        name, content = b"", b"no such file" if depth < _MAX_INCLUDE_DEPTH else b"includes are nested too deeply"
        folders = [*([] if angled else [os.path.dirname(os.fsdecode(asking))]), *task.include]
        for folder in folders if depth < _MAX_INCLUDE_DEPTH else ():
            path = os.path.normpath(os.path.join(folder, os.fsdecode(wanted)))
            if (found := read(path)) is not None:
                name, content = os.fsencode(path), found
                break
        answers.append(library.Include(name, len(name), content, len(content), None))
        return ctypes.addressof(answers[-1])

    source = task.source
    text = read(source) or b""
    if task.preamble:
        text = with_preamble(text, source, read(task.preamble) or b"", task.preamble)
    options = library.new_options()
    callbacks = library.Resolver(resolve), library.Releaser(lambda *_: None)
    library.set_includes(options, *callbacks, None)
    library.set_target(options, 0, 1 << 22 | int(task.target[-1]) << 12)
    if task.debug:
        library.add_debug_info(options)
    library.set_optimization(options, _LEVELS[task.optimize])
    for macro, value in task.defines.items():
        library.add_macro(options, macro.encode(), len(macro.encode()), value.encode(), len(value.encode()))
    kind = _KINDS[task.stage][0] if task.stage else _KINDS[task.default_stage or "compute"][1]
    result = library.compile_source(_compiler(), text, len(text), kind, os.fsencode(source), b"main", options)
    failed = library.result_status(result)
    code = None if failed else ctypes.string_at(library.result_bytes(result), library.result_length(result))
    messages = (library.result_messages(result) or b"").decode(errors="replace")
    library.release_result(result)
    library.release_options(options)
    return Output(code, messages)
