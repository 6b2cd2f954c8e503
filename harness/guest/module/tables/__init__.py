"""Tables that scripts/generate-spirv-tables writes from the registries of Khronos."""
