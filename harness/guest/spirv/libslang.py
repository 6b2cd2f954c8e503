"""The C interface of Slang's compiler."""

import ctypes
import functools
import glob
import os
from collections.abc import Callable, Iterator
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from typing import Any

from .compilers.table import TOOLS

_NOT_FOUND, _NO_INTERFACE = -0x7DFFFFFB, -0x7FFFBFFE
# The first words of the ids of ISlangUnknown and ISlangFileSystem. Asked for more, Slang would bypass `load`.
_INTERFACES = (0, 0x003A09FC)


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(glob.glob(f"{TOOLS}/slang/libslang-compiler.so*")[0])


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return lambda *values: CFUNCTYPE(result, *arguments)((name, _library()))(*values)


new_request = _function("spCreateCompileRequest", c_void_p, c_void_p)
release_request = _function("spDestroyCompileRequest", None, c_void_p)
set_files = _function("spSetFileSystem", None, c_void_p, c_void_p)
set_flags = _function("spSetCompileFlags", None, c_void_p, c_uint32)
set_options = _function("spProcessCommandLineArguments", c_int, c_void_p, c_void_p, c_int)
add_search_path = _function("spAddSearchPath", None, c_void_p, c_char_p)
add_macro = _function("spAddPreprocessorDefine", None, c_void_p, c_char_p, c_char_p)
add_unit = _function("spAddTranslationUnit", c_int, c_void_p, c_int, c_char_p)
add_source = _function("spAddTranslationUnitSourceString", None, c_void_p, c_int, c_char_p, c_char_p)
add_entry_point = _function("spAddEntryPoint", c_int, c_void_p, c_int, c_char_p, c_uint32)
run = _function("spCompile", c_int, c_void_p)
diagnostics = _function("spGetDiagnosticOutput", c_char_p, c_void_p)
code = _function("spGetCompileRequestCode", c_void_p, c_void_p, c_void_p)
_new_blob = _function("slang_createBlob", c_void_p, c_char_p, c_size_t)


@functools.cache
def session() -> Any:
    return _function("spCreateSession", c_void_p, c_char_p)(None)


def entry_points(request: Any) -> Iterator[tuple[str, int]]:
    """The name and the stage of each that a request has found."""
    program = _function("spGetReflection", c_void_p, c_void_p)(request)
    for index in range(_function("spReflection_getEntryPointCount", c_size_t, c_void_p)(program)):
        entry = _function("spReflection_getEntryPointByIndex", c_void_p, c_void_p, c_size_t)(program, index)
        name = _function("spReflectionEntryPoint_getName", c_char_p, c_void_p)(entry)
        yield name.decode(errors="replace"), _function("spReflectionEntryPoint_getStage", c_uint32, c_void_p)(entry)


class Files:
    """An ISlangFileSystem, through which Slang opens what a source includes or imports."""

    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        def cast(this: int, interface: Any) -> int | None:
            return this if interface[0] in _INTERFACES else None

        def query(this: int, interface: Any, answer: Any) -> int:
            answer[0] = cast(this, interface)
            return 0 if answer[0] else _NO_INTERFACE

        def load(_: int, path: bytes, answer: Any) -> int:
            if (content := read(os.fsdecode(path))) is None:
                return _NOT_FOUND
            content = content or b"\n"  # a blob cannot be empty
            answer[0] = _new_blob(content, len(content))
            return 0

        count = CFUNCTYPE(c_uint32, c_void_p)(lambda _: 1)
        self._methods = (
            CFUNCTYPE(c_int, c_void_p, POINTER(c_uint32), POINTER(c_void_p))(query),
            count,
            count,
            CFUNCTYPE(c_void_p, c_void_p, POINTER(c_uint32))(cast),
            CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(c_void_p))(load),
        )
        self._table = (c_void_p * len(self._methods))(*(ctypes.cast(each, c_void_p) for each in self._methods))
        self._object = c_void_p(ctypes.addressof(self._table))
        self.address = ctypes.addressof(self._object)
