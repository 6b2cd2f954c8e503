"""The two ways in which work on a device ends early, besides the `vulkan` package's own errors."""


class Unsupported(Exception):
    """The driver lacks something that the module needs. The message names it."""


class BadModule(Exception):
    """The file is not a SPIR-V module that can be read."""
