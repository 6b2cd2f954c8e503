"""A ports-style, reproducible build and test harness for software that ships Vulkan shaders."""

__version__ = "0.1.0"
