"""The check `precision`: other results that Vulkan allows, in all of a module or on some of its lines."""

from .parts import Survey
from .parts import Vary as vary

__all__ = ["Survey", "vary"]
