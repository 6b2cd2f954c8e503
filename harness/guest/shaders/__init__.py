"""The `shaders` runner: has the driver compile SPIR-V modules."""
