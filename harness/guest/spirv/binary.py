"""Validate a module, and read what it asks of a driver."""

import ctypes
import functools
import struct
from typing import Any

from . import library

_MAGIC = 0x07230203
_EXTENSION, _CAPABILITY = 10, 17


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
def _capability_name(number: int) -> str:
    """From the library's own grammar, by disassembling a module that holds nothing else."""
    code = struct.pack("<7I", _MAGIC, 0x10000, 0, 1, 0, 2 << 16 | _CAPABILITY, number)
    text = ctypes.POINTER(library.Text)()
    if library.disassemble(_context("spv1.6"), code, 7, 0, ctypes.byref(text), None):
        return str(number)
    return str(text.contents.text.split()[-1].decode())


def requirements(code: bytes) -> tuple[list[str], list[str]]:
    """The capabilities and extensions of a valid module."""
    order = "<" if code[:4] == struct.pack("<I", _MAGIC) else ">"
    capabilities, extensions, at = set(), set(), 20
    while at + 8 <= len(code):
        head, operand = struct.unpack_from(order + "2I", code, at)
        end = at + 4 * (head >> 16)
        if head & 0xFFFF == _CAPABILITY:
            capabilities.add(_capability_name(operand))
        elif head & 0xFFFF == _EXTENSION:
            extensions.add(code[at + 4 : end].rstrip(b"\0").decode(errors="replace"))
        else:
            break
        at = end
    return sorted(capabilities), sorted(extensions)
