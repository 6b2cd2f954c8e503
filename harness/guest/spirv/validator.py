"""Validates a module, whichever compiler made it."""

import ctypes
import functools
from typing import Any

from ..module.binary import Instruction, Module
from ..module.tables.grammar import Op
from . import libshaderc as library


@functools.cache
def _context(target: str) -> Any:
    environment = ctypes.c_int()
    library.parse_environment(target.encode(), ctypes.byref(environment))
    return library.new_context(environment)


@functools.cache
def _options(friendly: bool) -> Any:
    options = library.new_validator_options()
    library.allow_scalar_layout(options, True)  # a device feature, which the module itself does not declare
    library.set_friendly_names(options, friendly)
    return options


def validation_error(code: bytes, target: str) -> str | None:
    if len(code) % 4:
        return "its size is no multiple of 4"
    binary, diagnostic = library.Binary(code, len(code) // 4), ctypes.POINTER(library.Diagnostic)()
    for friendly in (False, True):  # names cost a pass over the module, so only an error gets them
        if not library.validate(_context(target), _options(friendly), ctypes.byref(binary), ctypes.byref(diagnostic)):
            return None
    return str(diagnostic.contents.error.decode(errors="replace").strip()) if diagnostic else "no reason given"


@functools.cache
def capability_name(number: int) -> str:
    """From the library's own grammar, by disassembling a module that holds nothing else.

    Khronos renames capabilities, and this name goes into the package, which newer tables must not change.
    """
    code = Module((1, 0), 0, 1, (Instruction(Op.Capability, (number,)),), ()).to_bytes()
    text = ctypes.POINTER(library.Text)()
    if library.disassemble(_context("spv1.6"), code, len(code) // 4, 0, ctypes.byref(text), None):
        return str(number)
    return str(text.contents.text.split()[-1].decode())
