"""Compile, validate and reflect shaders."""
