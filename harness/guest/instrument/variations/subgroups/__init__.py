"""The check `subgroups`."""

from .survey import Survey
from .varied import vary

__all__ = ["Survey", "vary"]
