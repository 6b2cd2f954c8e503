"""The C interface of libshaderc, which also holds the validator, the assembler and the optimiser of SPIRV-Tools."""

import ctypes
import functools
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from typing import Any

_LIBRARY = ctypes.CDLL("libshaderc.so.1")


def _function(name: str, result: Any, *arguments: Any) -> Any:
    """Looked up at its first call: the probe may use a host's older library, which lacks the optimiser's."""
    find = functools.cache(lambda: ctypes.CFUNCTYPE(result, *arguments)((name, _LIBRARY)))
    return lambda *values: find()(*values)


class Include(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("name_length", c_size_t),
        ("content", c_char_p),
        ("content_length", c_size_t),
        ("user_data", c_void_p),
    )


class Binary(ctypes.Structure):
    _fields_ = (("code", c_char_p), ("words", c_size_t))


class Words(ctypes.Structure):
    """A `Binary` that the library made."""

    _fields_ = (("code", c_void_p), ("words", c_size_t))


class Diagnostic(ctypes.Structure):
    _fields_ = (("position", c_size_t * 3), ("error", c_char_p))


class Text(ctypes.Structure):
    _fields_ = (("text", c_char_p), ("length", c_size_t))


Resolver = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int, c_char_p, c_size_t)
Releaser = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)

new_compiler = _function("shaderc_compiler_initialize", c_void_p)
new_options = _function("shaderc_compile_options_initialize", c_void_p)
release_options = _function("shaderc_compile_options_release", None, c_void_p)
add_macro = _function("shaderc_compile_options_add_macro_definition", None, c_void_p, *(c_char_p, c_size_t) * 2)
set_target = _function("shaderc_compile_options_set_target_env", None, c_void_p, c_int, c_uint32)
set_optimization = _function("shaderc_compile_options_set_optimization_level", None, c_void_p, c_int)
add_debug_info = _function("shaderc_compile_options_set_generate_debug_info", None, c_void_p)
set_includes = _function("shaderc_compile_options_set_include_callbacks", None, c_void_p, Resolver, Releaser, c_void_p)
compile_source = _function(
    "shaderc_compile_into_spv", c_void_p, c_void_p, c_char_p, c_size_t, c_int, c_char_p, c_char_p, c_void_p
)
result_status = _function("shaderc_result_get_compilation_status", c_int, c_void_p)
result_messages = _function("shaderc_result_get_error_message", c_char_p, c_void_p)
result_length = _function("shaderc_result_get_length", c_size_t, c_void_p)
result_bytes = _function("shaderc_result_get_bytes", c_void_p, c_void_p)
release_result = _function("shaderc_result_release", None, c_void_p)

parse_environment = _function("spvParseTargetEnv", c_bool, c_char_p, c_void_p)
new_context = _function("spvContextCreate", c_void_p, c_int)
new_validator_options = _function("spvValidatorOptionsCreate", c_void_p)
allow_scalar_layout = _function("spvValidatorOptionsSetScalarBlockLayout", None, c_void_p, c_bool)
set_friendly_names = _function("spvValidatorOptionsSetFriendlyNames", None, c_void_p, c_bool)
validate = _function("spvValidateWithOptions", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
disassemble = _function("spvBinaryToText", c_int, c_void_p, c_char_p, c_size_t, c_uint32, c_void_p, c_void_p)
assemble = _function("spvTextToBinary", c_int, c_void_p, c_char_p, c_size_t, c_void_p, c_void_p)
_release_words = _function("spvBinaryDestroy", None, c_void_p)

new_optimizer = _function("spvOptimizerCreate", c_void_p, c_int)
release_optimizer = _function("spvOptimizerDestroy", None, c_void_p)
add_size_passes = _function("spvOptimizerRegisterSizePasses", None, c_void_p)
add_performance_passes = _function("spvOptimizerRegisterPerformancePasses", None, c_void_p)
new_optimizer_options = _function("spvOptimizerOptionsCreate", c_void_p)
release_optimizer_options = _function("spvOptimizerOptionsDestroy", None, c_void_p)
set_validating = _function("spvOptimizerOptionsSetRunValidator", None, c_void_p, c_bool)
optimize = _function("spvOptimizerRun", c_int, c_void_p, c_char_p, c_size_t, c_void_p, c_void_p)


def take_words(binary: Any) -> bytes:
    code = ctypes.string_at(binary.contents.code, 4 * binary.contents.words)
    _release_words(binary)
    return code
