"""How work on a device ends early through no fault of the module."""


class Unsupported(Exception):
    """The driver itself says that it lacks something which the module needs. The message names it."""
