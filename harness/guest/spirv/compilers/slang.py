"""Slang and HLSL, compiled by Slang's library."""

import ctypes
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...protocol.compiler import Stage, Task
from .. import libslang as library
from ..entries import choose_entry
from .table import Output, Read

# In the order of Slang's numbers, which start at 1.
_STAGES: tuple[Stage, ...] = (
    *("vertex", "tess_control", "tess_evaluation", "geometry", "fragment", "compute", "ray_generation"),
    *("intersection", "any_hit", "closest_hit", "miss", "callable", "mesh", "task"),
)
_SOURCE_LANGUAGES = {"slang": 1, "hlsl": 2}
_PROFILES = {"vulkan1.1": "spirv_1_3", "vulkan1.2": "spirv_1_5", "vulkan1.3": "spirv_1_6", "vulkan1.4": "spirv_1_6"}
_NO_CODE = 1 << 4
_MARK = re.compile(rb"\[\s*shader\s*\(", re.IGNORECASE)
_MESSAGE = re.compile(r"(\w*)\t([\w -]+)\t([^\t]*)\t(\d+)\t(\d+)\t\d+\t\d+\t(.*)")
_OPTIONS = (
    *("-target", "spirv", "-O0", "-fvk-use-entrypoint-name", "-enable-machine-readable-diagnostics"),
    "-matrix-layout-column-major",  # as in slangc and DXC; the library's own default is by rows
    # register(t3, space1) is binding 3 of set 1, as in DXC. Slang's advice against that is left out: the options
    # that it asks for, -fvk-t-shift and its like, make it ignore [[vk::binding]].
    *("-warnings-disable", "39029"),
    *("-warnings-disable", "41012"),  # that it adds a capability, as for any wave operation
)


def compile_task(task: Task, read: Read) -> Output:
    marked: dict[str, Stage] = {}
    if not _is_settled(task, read(task.source) or b""):
        with _request(task, read) as request:
            library.set_flags(request, _NO_CODE)
            if library.run(request) < 0:
                return Output(None, _messages(task, request))
            marked = {name: _STAGES[n - 1] for name, n in library.entry_points(request) if 0 < n <= len(_STAGES)}
    entry, stage = choose_entry(task, marked, unmarked=True)
    with _request(task, read) as request:
        library.add_entry_point(request, 0, entry.encode(), _STAGES.index(stage) + 1)
        if library.run(request) < 0:
            return Output(None, _messages(task, request))
        size = ctypes.c_size_t()
        start = library.code(request, ctypes.byref(size))
        return Output(ctypes.string_at(start, size.value), _messages(task, request))


def _is_settled(task: Task, text: bytes) -> bool:
    """Whether the recipe alone says what to compile. Slang would take any function with [numthreads] for compute."""
    stage = task.stage or task.default_stage
    return bool(stage and (task.entry or stage in ("task", "mesh")) and not _MARK.search(text))


@contextmanager
def _request(task: Task, read: Read) -> Iterator[Any]:
    options = [*_OPTIONS, "-profile", _PROFILES[task.target], *(["-g1"] if task.debug else [])]
    files = library.Files(lambda path: read(os.path.normpath(path)))
    request = library.new_request(library.session())
    try:
        library.set_files(request, files.address)
        library.set_options(request, (ctypes.c_char_p * len(options))(*map(str.encode, options)), len(options))
        for folder in task.include:
            library.add_search_path(request, os.fsencode(folder))
        for macro, value in task.defines.items():
            library.add_macro(request, macro.encode(), value.encode())
        text = read(task.source) or b""
        if task.preamble:
            before, after = f'#line 1 "{task.preamble}"\n', f'\n#line 1 "{task.source}"\n'
            text = os.fsencode(before) + (read(task.preamble) or b"") + os.fsencode(after) + text
        library.add_unit(request, _SOURCE_LANGUAGES[task.language], None)
        library.add_source(request, 0, os.fsencode(task.source), text)
        yield request
    finally:
        library.release_request(request)


def _messages(task: Task, request: Any) -> str:
    """Slang gives a message's title, and then a span with the particulars."""
    said: list[list[str]] = []
    for line in (library.diagnostics(request) or b"").decode(errors="replace").split("\n"):
        if not (found := _MESSAGE.fullmatch(line)):
            said.append([line])
            continue
        number, kind, file, row, column, text = found.groups()
        place = f"{os.path.relpath(file)}:{row}:{column}" if file and int(row) else task.source
        if kind == "span" and len(said[-1]) > 1:
            said[-1][1] = text or said[-1][1]
        else:
            severity = "warning" if kind == "warning" else "error" if "error" in kind else "note"
            said.append([f"{place}: {severity}:", text, *([f"[{number}]"] if severity != "note" else [])])
    return "\n".join(dict.fromkeys(" ".join(parts) for parts in said))
