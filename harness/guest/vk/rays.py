"""A ray tracing pipeline around one stage, which is made to be compiled and never traces."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import vulkan as vk

from .device import ADDRESSED, Buffer, Command, Device
from .layout import Layout

_ROLES = {
    vk.VK_SHADER_STAGE_ANY_HIT_BIT_KHR: "anyHitShader",
    vk.VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR: "closestHitShader",
    vk.VK_SHADER_STAGE_INTERSECTION_BIT_KHR: "intersectionShader",
}
# The `vulkan` package has wrong numbers for the bind point and for the types of these two structures.
_POINT, _PIPELINE_INFO, _GROUP_INFO = 1000165000, 1000150015, 1000150016
_TABLE_USAGE = ADDRESSED | 0x400  # VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR
_UNUSED = 0xFFFFFFFF


class LoneRays:
    """The hit stages among `stages` make one group, and each other stage a group of its own."""

    def __init__(self, device: Device, owner: ExitStack, stages: Sequence[Any], layout: Layout, flags: int) -> None:
        self._device, self._owner, self._layout = device, owner, layout
        groups = [{"generalShader": index} for index, each in enumerate(stages) if each.stage not in _ROLES]
        if hit := {_ROLES[each.stage]: index for index, each in enumerate(stages) if each.stage in _ROLES}:
            procedural = vk.VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR
            triangles = vk.VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
            groups.append({**hit, "type": procedural if "intersectionShader" in hit else triangles})
        empty = dict.fromkeys(("generalShader", *_ROLES.values()), _UNUSED)
        info = vk.VkRayTracingPipelineCreateInfoKHR(
            sType=_PIPELINE_INFO,
            flags=flags,
            pStages=stages,
            pGroups=[vk.VkRayTracingShaderGroupCreateInfoKHR(_GROUP_INFO, **empty | each) for each in groups],
            maxPipelineRayRecursionDepth=1,
            layout=layout.handle,
        )
        create = vk.vkGetDeviceProcAddr(device.handle, "vkCreateRayTracingPipelinesKHR")
        self._created = create(device.handle, vk.ffi.NULL, vk.ffi.NULL, 1, [info], None)
        self.handle = self._created[0]
        owner.callback(vk.vkDestroyPipeline, device.handle, self.handle, None)

    def idle_trace(self) -> Command:
        """Of no rays. lavapipe compiles before it finds that out."""
        device, limits = self._device, self._device.adapter.limits
        size, alignment = limits["shaderGroupHandleSize"], limits["shaderGroupBaseAlignment"]
        start = Buffer(device, self._owner, alignment + size, "host", _TABLE_USAGE).address(
            self._owner, 0, alignment + size
        )
        tables = vk.ffi.new("VkStridedDeviceAddressRegionKHR[4]", [[start + -start % alignment, size, size]])
        trace = device.function("void(*)(void*, void*, void*, void*, void*, int, int, int)", "vkCmdTraceRaysKHR")
        bind = self._layout.bind(_POINT, {}, b"")

        def record(commands: Any) -> None:
            vk.vkCmdBindPipeline(commands, _POINT, self.handle)
            bind(commands)
            trace(commands, *(tables + index for index in range(4)), 0, 0, 0)

        return record
