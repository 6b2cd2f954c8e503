"""The phases that turn the source into programs and SPIR-V modules."""
