"""What goes wrong with a module."""


class BadModule(Exception):
    """The file is no SPIR-V module that the harness can read or judge. The message says why."""
