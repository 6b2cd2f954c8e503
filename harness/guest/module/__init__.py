"""The one reader and editor of SPIR-V modules, for the host and for the programs in containers."""
