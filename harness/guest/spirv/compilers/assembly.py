"""SPIR-V assembly, assembled by SPIRV-Tools. The module has all the entry points that the source declares."""

import ctypes
import dataclasses
import os
import re
import struct
from contextlib import suppress

from ...module.binary import Instruction, Module, read_module
from ...module.errors import BadModule
from ...module.tables.grammar import Op
from ...protocol.compiler import Stage, Task
from .. import libshaderc as library
from ..entries import SeveralEntries, choose_entry
from ..validator import context
from .table import Output, Read

# Comments and strings are matched first, so that a word inside one is passed over.
_OPCODE = re.compile(rb';[^\n]*|"(?:\\.|[^"\\])*"|(?<!\S)(Op[A-Z]\w*)', re.DOTALL)
_STAGES: dict[int, Stage] = {
    0: "vertex",
    1: "tess_control",
    2: "tess_evaluation",
    3: "geometry",
    4: "fragment",
    5: "compute",
    5267: "task",
    5268: "mesh",
    5364: "task",
    5365: "mesh",
    5313: "ray_generation",
    5314: "intersection",
    5315: "any_hit",
    5316: "closest_hit",
    5317: "miss",
    5318: "callable",
}
_BEFORE_STRINGS = {Op.Capability, Op.Extension, Op.ExtInstImport, Op.MemoryModel, Op.EntryPoint}
_BEFORE_STRINGS |= {Op.ExecutionMode, Op.ExecutionModeId}
_WITHOUT_LINE = (Op.Function, Op.FunctionParameter, Op.Label, Op.FunctionEnd)


def compile_task(task: Task, read: Read) -> Output:
    text = read(task.source) or b""
    binary, diagnostic = ctypes.POINTER(library.Words)(), ctypes.POINTER(library.Diagnostic)()
    if library.assemble(context(task.target), text, len(text), ctypes.byref(binary), ctypes.byref(diagnostic)):
        line, column, _ = diagnostic.contents.position
        reason = diagnostic.contents.error.decode(errors="replace").strip()
        return Output(None, f"{task.source}:{line + 1}:{column + 1}: error: {reason}")
    code = library.take_words(binary)
    try:
        module, lines = read_module(code), _lines(text)
    except BadModule:  # words that are written as numbers can be anything; the validator says what is wrong
        return Output(code, "")
    if task.entry or task.stage:
        points = (each for each in module.declarations if each.op == Op.EntryPoint and each.operands[0] in _STAGES)
        marked = [(each.text(2), _STAGES[each.operands[0]]) for each in points]
        # Entry points of different stages may share a name.
        with suppress(SeveralEntries):
            choose_entry(task, dict(sorted(marked, key=lambda each: each[1] == task.stage)))
    if len(lines) != len(module.declarations) + len(module.functions):  # it has instructions written as numbers
        return Output(code, "")
    if task.debug and not any(each.op == Op.Line for each in module.functions):
        return Output(_with_lines(module, task.source, lines[len(module.declarations) :]).to_bytes(), "")
    return Output(code, "", lines)


def _lines(text: bytes) -> tuple[int, ...]:
    lines, line, start = [], 1, 0
    for found in _OPCODE.finditer(text):
        if found[1]:
            line, start = line + text.count(b"\n", start, found.start()), found.start()
            lines.append(line)
    return tuple(lines)


def _with_lines(module: Module, source: str, lines: tuple[int, ...]) -> Module:
    name = os.fsencode(source)
    count = len(name) // 4 + 1
    string = Instruction(Op.String, struct.unpack(f"={count}I", name.ljust(4 * count, b"\0")), result=module.bound)
    at = sum(each.op in _BEFORE_STRINGS for each in module.declarations)
    functions: list[Instruction] = []
    for each, line in zip(module.functions, lines, strict=True):
        # Nothing may stand between a merge and its branch.
        if each.op not in _WITHOUT_LINE and functions[-1].op not in (Op.SelectionMerge, Op.LoopMerge):
            functions.append(Instruction(Op.Line, (string.result, line, 0)))
        functions.append(each)
    declarations = (*module.declarations[:at], string, *module.declarations[at:])
    return dataclasses.replace(module, bound=module.bound + 1, declarations=declarations, functions=tuple(functions))
