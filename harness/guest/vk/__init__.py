"""Compute on a Vulkan device from Python: what the shaders and kernels runners and the probe share."""
