"""Validates a module, whichever compiler made it."""

import ctypes
import functools
from typing import Any, NamedTuple

from ..module.binary import Instruction, Module
from ..module.tables.grammar import Op
from . import libshaderc as library


class Fault(NamedTuple):
    reason: str
    instruction: int = 0  # counted from 1, or 0 if it is of none


def environment(target: str) -> int:
    number = ctypes.c_int()
    library.parse_environment(target.encode(), ctypes.byref(number))
    return number.value


@functools.cache
def context(target: str) -> Any:
    return library.new_context(environment(target))


@functools.cache
def _options(friendly: bool) -> Any:
    options = library.new_validator_options()
    library.allow_scalar_layout(options, True)  # a device feature, which the module itself does not declare
    library.set_friendly_names(options, friendly)
    return options


def validation_error(code: bytes, target: str) -> Fault | None:
    if len(code) % 4:
        return Fault("its size is no multiple of 4")
    binary, diagnostic = library.Binary(code, len(code) // 4), ctypes.POINTER(library.Diagnostic)()
    for friendly in (False, True):  # names cost a pass over the module, so only an error gets them
        if not library.validate(context(target), _options(friendly), ctypes.byref(binary), ctypes.byref(diagnostic)):
            return None
    if not diagnostic:
        return Fault("no reason given")
    return Fault(diagnostic.contents.error.decode(errors="replace").strip(), diagnostic.contents.position[2])


@functools.cache
def capability_name(number: int) -> str:
    """From the library's own grammar, by disassembling a module that holds nothing else.

    Khronos renames capabilities, and this name goes into the package, which newer tables must not change.
    """
    code = Module((1, 0), 0, 1, (Instruction(Op.Capability, (number,)),), ()).to_bytes()
    text = ctypes.POINTER(library.Text)()
    if library.disassemble(context("spv1.6"), code, len(code) // 4, 0, ctypes.byref(text), None):
        return str(number)
    return str(text.contents.text.split()[-1].decode())
