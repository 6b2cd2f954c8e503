"""A ports-style, reproducible build and test harness for software that ships Vulkan shaders."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.api.public import *  # noqa: F403

__version__ = "0.1.0"
__all__ = [  # noqa: F405
    "Bisection",
    "CheckedPackage",
    "Diff",
    "Explanation",
    "Finding",
    "Flakes",
    "Forecast",
    "HarnessError",
    "Histories",
    "HostError",
    "InputError",
    "Interrupted",
    "KeptRun",
    "Mutated",
    "Night",
    "Observer",
    "PortError",
    "PortRecord",
    "Publication",
    "Reproduction",
    "RunRecord",
    "Shrunk",
    "TestRecord",
    "Workspace",
]


def __getattr__(name: str) -> object:
    """The API is imported when it is first used, since every command and every module passes through this file."""
    if name not in __all__:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(importlib.import_module("harness.api.public"), name)
