"""One task into one module, through a cache that is keyed by content, includes too."""

import codecs
import functools
import hashlib
import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from ..protocol.compiler import Compilation, Compiled, Task
from ..protocol.wire import build
from .compilers.table import LANGUAGES, Output, compiler_for
from .entries import NoEntry, SeveralEntries

_PRECOMPILED = ".slang-module"


@dataclass(frozen=True)
class _Made:
    result: Compiled
    reads: dict[str, str | None]  # each file that was looked for, and its hash if it was there
    code: bytes = b""


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@functools.cache
def _source(path: str) -> bytes | None:
    """It stays bytes: compilers take any encoding in a comment, but no byte order mark."""
    if not os.path.isfile(path):
        return None
    text = Path(path).read_bytes()
    if path.endswith(_PRECOMPILED):
        return text
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as Visual Studio saves HLSL
        text = text.decode("utf-16", errors="replace").encode()
    return text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


@functools.cache
def _source_hash(path: str) -> str | None:
    text = _source(path)
    return None if text is None else _sha256(text)


def _recall(path: Path) -> _Made | None:
    try:
        checksum, rest = path.read_bytes().split(b"\n", 1)
    except (OSError, ValueError):
        return None
    if checksum != _sha256(rest).encode():
        return None
    facts, code = rest.split(b"\n", 1)
    result, reads = json.loads(facts)
    if any(_source_hash(name) != known for name, known in reads.items()):
        return None
    return _Made(replace(build(Compiled, result), cached=True), reads, code)


def _remember(path: Path, made: _Made) -> None:
    rest = json.dumps([vars(made.result), made.reads]).encode() + b"\n" + made.code
    _write(path, _sha256(rest).encode() + b"\n" + rest)  # the checksum tells a torn file


def _write(path: Path, data: bytes) -> None:
    with open(path, "wb") as file:
        os.fchmod(file.fileno(), 0o644)  # a module's mode can reach a package, so it may not follow the umask
        file.write(data)


class _Invalid(Exception):
    pass


def _finished(task: Task, code: bytes, lines: tuple[int, ...]) -> bytes:
    """Validated, and optimised if the compiler has not seen to that."""
    from .optimizer import optimized
    from .validator import validation_error

    if fault := validation_error(code, task.target):
        line = f":{lines[fault.instruction - 1]}" if 0 < fault.instruction <= len(lines) else ""
        raise _Invalid(f"{task.source}{line}: error: invalid SPIR-V: {fault.reason}")
    if task.optimize == "none" or LANGUAGES[task.language].optimizes:
        return code
    if (better := optimized(code, task.target, task.optimize)) is None:
        raise _Invalid(f"{task.source}: error: SPIRV-Tools cannot optimise it; try `optimize: none`")
    return _finished(replace(task, optimize="none"), better, ())


def _make(task: Task, collected: bytes | None) -> _Made:
    # A build that finds every module in the cache loads neither the grammar nor the validator's library.
    from ..module.binary import requirements
    from .validator import capability_name

    reads: dict[str, str | None] = {}

    def read(path: str) -> bytes | None:
        reads[path] = _source_hash(path)
        text = _source(path)
        if text is None or task.language == "glsl" or path.endswith(_PRECOMPILED):
            return text
        return text.decode(errors="replace").encode()  # after a Latin-1 letter in a comment, Slang loses a line feed

    try:
        output = compiler_for(task.language).compile_task(task, read) if collected is None else Output(collected, "")
    except SeveralEntries as several:
        return _Made(Compiled(name=task.name, state="several", entries=several.names), reads)
    except NoEntry as error:
        output = Output(None, f"{task.source}: error: {error}")
    if output.code is None:
        return _Made(Compiled(name=task.name, state="failed", messages=output.messages), reads)
    try:
        code, messages = _finished(task, output.code, output.lines), output.messages
    except _Invalid as error:
        return _Made(Compiled(name=task.name, state="invalid", messages=str(error)), reads)
    needs = requirements(code)
    result = Compiled(
        name=task.name,
        state="valid",
        messages=messages,
        sha256=_sha256(code),
        size=len(code),
        capabilities=tuple(sorted(map(capability_name, needs.capabilities))),
        extensions=needs.extensions,
    )
    return _Made(result, reads, code)


def perform(request: Compilation, task: Task) -> Compiled:
    collected = Path(task.collected).read_bytes() if task.collected else None
    own = _source_hash(task.source) if collected is None else _sha256(collected)
    key = _sha256(json.dumps([request.tool, own, vars(task)], sort_keys=True).encode())
    entry = Path(request.cache, key) if request.cache else None
    made = (entry and _recall(entry)) or _make(task, collected)
    if entry and made.result.state in ("valid", "several") and not made.result.cached:
        _remember(entry, made)
    if made.result.state == "valid":
        _write(Path(request.output, f"{task.name}.spv"), made.code)
    return made.result
