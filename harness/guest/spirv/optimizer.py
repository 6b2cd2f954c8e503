"""Optimises a valid module, with the passes that shaderc uses for GLSL."""

import ctypes

from . import libshaderc as library
from .validator import environment


def optimized(code: bytes, target: str, level: str) -> bytes | None:
    optimizer, options = library.new_optimizer(environment(target)), library.new_optimizer_options()
    library.set_validating(options, False)
    (library.add_size_passes if level == "size" else library.add_performance_passes)(optimizer)
    binary = ctypes.POINTER(library.Words)()
    failed = library.optimize(optimizer, code, len(code) // 4, ctypes.byref(binary), options)
    library.release_optimizer_options(options)
    library.release_optimizer(optimizer)
    return None if failed else library.take_words(binary)
