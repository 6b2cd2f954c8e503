"""Compile and validate shaders in one process, through libshaderc and the SPIRV-Tools that it holds."""
