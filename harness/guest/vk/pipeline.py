"""A compute pipeline whose layout comes from reflecting its module."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import vulkan as vk

from ..module.binary import is_swapped
from ..module.errors import BadModule
from ..module.interface import Binding
from ..module.reflect import reflect
from .capabilities import check_limits
from .device import Buffer, Command, Device
from .errors import Unsupported
from .matrices import check_matrices

_STAGE, _POINT = vk.VK_SHADER_STAGE_COMPUTE_BIT, vk.VK_PIPELINE_BIND_POINT_COMPUTE
_FULL_SUBGROUPS = 2  # VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT, which the package lacks


@dataclass(frozen=True)
class Range:
    buffer: Buffer
    offset: int
    size: int


def _descriptor_type(binding: Binding) -> int:
    return int(getattr(vk, f"VK_DESCRIPTOR_TYPE_{binding.descriptor}"))


class Pipeline:
    """The device must be one that `Devices.suited_to` gave for the module.

    Under `unbound`, a dispatch of no groups is valid with nothing bound, whatever the descriptors' types.
    """

    def __init__(
        self,
        device: Device,
        owner: ExitStack,
        code: bytes,
        constants: Mapping[int, bytes] | None = None,
        *,
        unbound: bool = False,
        flags: int = 0,
    ) -> None:
        self.device, self._owner = device, owner
        self.interface = reflect(code, constants)
        if is_swapped(code):
            raise BadModule("its words are not in this machine's byte order, which Vulkan demands")
        adapter, matrices = device.adapter, self.interface.matrices
        check_limits(adapter.limits, self.interface)
        if matrices:
            shared_limit = adapter.limits["maxComputeSharedMemorySize"]
            check_matrices(adapter.matrices, self.interface, adapter.subgroup_size, shared_limit)
        self._bindings = {(each.set, each.binding): each for each in self.interface.bindings}
        sets = max((each.set + 1 for each in self.interface.bindings), default=0)
        self._set_layouts = [self._set_layout(index, unbound) for index in range(sets)]
        self._push_size = -(-self.interface.push.size // 4) * 4
        pushed = [vk.VkPushConstantRange(stageFlags=_STAGE, size=self._push_size)] if self._push_size else None
        layout = vk.VkPipelineLayoutCreateInfo(pSetLayouts=self._set_layouts, pPushConstantRanges=pushed)
        self._layout = device.create(owner, "PipelineLayout", layout)

        values = constants or {}
        data = vk.ffi.from_buffer(b"".join(values.values()))
        offsets = accumulate(map(len, values.values()), initial=0)
        entries = [
            vk.VkSpecializationMapEntry(constantID=id, offset=offset, size=len(value))
            for (id, value), offset in zip(values.items(), offsets, strict=False)
        ]
        special = vk.VkSpecializationInfo(pMapEntries=entries, dataSize=len(data), pData=data) if values else None
        module = device.create(owner, "ShaderModule", vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code))
        # Cooperative matrices need full subgroups, which a module gets unasked only from SPIR-V 1.6 on.
        full = _FULL_SUBGROUPS if matrices and self.interface.requirements.version < (1, 6) else 0
        stage = vk.VkPipelineShaderStageCreateInfo(
            flags=full, stage=_STAGE, module=module, pName=self.interface.entry, pSpecializationInfo=special
        )
        info = vk.VkComputePipelineCreateInfo(flags=flags, stage=stage, layout=self._layout)
        self._created = vk.vkCreateComputePipelines(device.handle, vk.ffi.NULL, 1, [info], None)
        self.handle = self._created[0]
        owner.callback(vk.vkDestroyPipeline, device.handle, self.handle, None)

    def _set_layout(self, index: int, unbound: bool) -> Any:
        bindings = [
            vk.VkDescriptorSetLayoutBinding(
                binding=each.binding,
                descriptorType=_descriptor_type(each),
                descriptorCount=each.count,
                stageFlags=_STAGE,
            )
            for each in self._bindings.values()
            if each.set == index
        ]
        partial = [vk.VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT] * len(bindings)
        flags = vk.VkDescriptorSetLayoutBindingFlagsCreateInfo(pBindingFlags=partial) if unbound else None
        info = vk.VkDescriptorSetLayoutCreateInfo(pNext=flags, pBindings=bindings)
        return self.device.create(self._owner, "DescriptorSetLayout", info)

    def _descriptor_sets(self, ranges: Mapping[tuple[int, int], Range]) -> Any:
        sizes = [
            vk.VkDescriptorPoolSize(type=_descriptor_type(each), descriptorCount=each.count)
            for each in self._bindings.values()
        ]
        pool_info = vk.VkDescriptorPoolCreateInfo(maxSets=len(self._set_layouts), pPoolSizes=sizes)
        pool = self.device.create(self._owner, "DescriptorPool", pool_info)
        allocation = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=self._set_layouts)
        sets = vk.vkAllocateDescriptorSets(self.device.handle, allocation)
        for (index, binding), part in ranges.items():
            write = vk.VkWriteDescriptorSet(
                dstSet=sets[index],
                dstBinding=binding,
                descriptorCount=1,
                descriptorType=_descriptor_type(self._bindings[index, binding]),
                pBufferInfo=[vk.VkDescriptorBufferInfo(buffer=part.buffer.handle, offset=part.offset, range=part.size)],
            )
            vk.vkUpdateDescriptorSets(self.device.handle, 1, [write], 0, None)
        return sets

    def dispatch(self, ranges: Mapping[tuple[int, int], Range], push: bytes, groups: Sequence[int]) -> Command:
        """`ranges` is keyed by set and binding."""
        for axis, count in enumerate(groups):
            if count > (most := self.device.adapter.limits[name := f"maxComputeWorkGroupCount[{axis}]"]):
                raise Unsupported(f"the driver lacks a {name} of {count}; it has {most}")
        sets = self._descriptor_sets(ranges) if self._bindings else None
        pushed = vk.ffi.from_buffer(push.ljust(self._push_size, b"\0"))

        def record(commands: Any) -> None:
            vk.vkCmdBindPipeline(commands, _POINT, self.handle)
            if sets is not None:
                vk.vkCmdBindDescriptorSets(commands, _POINT, self._layout, 0, len(sets), sets, 0, None)
            if self._push_size:
                vk.vkCmdPushConstants(commands, self._layout, _STAGE, 0, self._push_size, pushed)
            vk.vkCmdDispatch(commands, *groups)

        return record
