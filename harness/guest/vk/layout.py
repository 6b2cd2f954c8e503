"""A pipeline's layout, from reflecting its modules, and the descriptors and push constants that fill it."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import vulkan as vk

from ..module.interface import Binding, Interface
from .device import Buffer, Command, Device

STAGE_BITS: dict[str, int] = {
    "vertex": vk.VK_SHADER_STAGE_VERTEX_BIT,
    "tessellation control": vk.VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
    "tessellation evaluation": vk.VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    "geometry": vk.VK_SHADER_STAGE_GEOMETRY_BIT,
    "fragment": vk.VK_SHADER_STAGE_FRAGMENT_BIT,
    "compute": vk.VK_SHADER_STAGE_COMPUTE_BIT,
    "task": vk.VK_SHADER_STAGE_TASK_BIT_EXT,
    "mesh": vk.VK_SHADER_STAGE_MESH_BIT_EXT,
    "ray tracing": 0x3F00,  # all six stages
}
_COMBINED = "COMBINED_IMAGE_SAMPLER"

Slot = tuple[int, int]  # set and binding


@dataclass(frozen=True)
class Range:
    buffer: Buffer
    offset: int
    size: int

    def field(self) -> tuple[str, Any]:
        return "pBufferInfo", vk.VkDescriptorBufferInfo(buffer=self.buffer.handle, offset=self.offset, range=self.size)


@dataclass(frozen=True)
class Texels:
    view: Any

    def field(self) -> tuple[str, Any]:
        return "pTexelBufferView", self.view


@dataclass(frozen=True)
class View:
    """An image in the general layout, a sampler, or both."""

    image: Any = None
    sampler: Any = None

    def field(self) -> tuple[str, Any]:
        layout = vk.VK_IMAGE_LAYOUT_GENERAL
        return "pImageInfo", vk.VkDescriptorImageInfo(sampler=self.sampler, imageView=self.image, imageLayout=layout)


Descriptor = Range | Texels | View
Descriptors = Mapping[Slot, Descriptor | Sequence[Descriptor]]


def descriptor_type(sharing: Sequence[Binding]) -> str:
    """Of the variables that share a slot. HLSL may put a texture and its sampler on one."""
    kinds = {each.descriptor for each in sharing}
    combined = len(kinds) > 1 and kinds <= {_COMBINED, "SAMPLED_IMAGE", "SAMPLER"}
    return _COMBINED if combined else sharing[-1].descriptor


class Layout:
    """`counts` has the lengths of the arrays of descriptors whose length is open.

    Under `unbound`, work that runs no invocation is valid with nothing bound, whatever the descriptors' types.
    """

    def __init__(
        self,
        device: Device,
        owner: ExitStack,
        interfaces: Sequence[Interface],
        *,
        unbound: bool = False,
        counts: Mapping[Slot, int] | None = None,
    ) -> None:
        self._device, self._owner = device, owner
        sharing: dict[Slot, list[Binding]] = {}
        stages: dict[Slot, int] = {}
        for interface in interfaces:
            for each in interface.bindings:
                sharing.setdefault(slot := (each.set, each.binding), []).append(each)
                stages[slot] = stages.get(slot, 0) | STAGE_BITS[interface.stage]
        self._bindings = {
            slot: vk.VkDescriptorSetLayoutBinding(
                binding=slot[1],
                descriptorType=getattr(vk, f"VK_DESCRIPTOR_TYPE_{descriptor_type(variables)}"),
                descriptorCount=max((counts or {}).get(slot, 1), *(each.count for each in variables)),
                stageFlags=stages[slot],
            )
            for slot, variables in sharing.items()
        }
        sets = max((index + 1 for index, _ in sharing), default=0)
        self._set_layouts = [self._set_layout(index, unbound) for index in range(sets)]
        self._push_size = -(-max(each.push.size for each in interfaces) // 4) * 4
        self._push_stages = sum({STAGE_BITS[each.stage] for each in interfaces if each.push.size})
        pushed = [vk.VkPushConstantRange(stageFlags=self._push_stages, size=self._push_size)]
        info = vk.VkPipelineLayoutCreateInfo(
            pSetLayouts=self._set_layouts, pPushConstantRanges=pushed if self._push_size else None
        )
        self.handle = device.create(owner, "PipelineLayout", info)

    def _set_layout(self, index: int, unbound: bool) -> Any:
        bindings = [each for slot, each in self._bindings.items() if slot[0] == index]
        partial = [vk.VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT] * len(bindings)
        flags = vk.VkDescriptorSetLayoutBindingFlagsCreateInfo(pBindingFlags=partial) if unbound else None
        info = vk.VkDescriptorSetLayoutCreateInfo(pNext=flags, pBindings=bindings)
        return self._device.create(self._owner, "DescriptorSetLayout", info)

    def _descriptor_sets(self, descriptors: Descriptors) -> Any:
        sizes = [
            vk.VkDescriptorPoolSize(type=each.descriptorType, descriptorCount=each.descriptorCount)
            for each in self._bindings.values()
        ]
        pool_info = vk.VkDescriptorPoolCreateInfo(maxSets=len(self._set_layouts), pPoolSizes=sizes)
        pool = self._device.create(self._owner, "DescriptorPool", pool_info)
        allocation = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=self._set_layouts)
        sets = vk.vkAllocateDescriptorSets(self._device.handle, allocation)
        for slot, given in descriptors.items():
            fields = [each.field() for each in (given if isinstance(given, Sequence) else [given])]
            write = vk.VkWriteDescriptorSet(
                dstSet=sets[slot[0]],
                dstBinding=slot[1],
                descriptorCount=len(fields),
                descriptorType=self._bindings[slot].descriptorType,
                **{fields[0][0]: [value for _, value in fields]},
            )
            vk.vkUpdateDescriptorSets(self._device.handle, 1, [write], 0, None)
        return sets

    def bind(self, point: int, descriptors: Descriptors, push: bytes) -> Command:
        sets = self._descriptor_sets(descriptors) if self._bindings else None
        pushed = vk.ffi.from_buffer(push.ljust(self._push_size, b"\0"))

        def record(commands: Any) -> None:
            if sets is not None:
                vk.vkCmdBindDescriptorSets(commands, point, self.handle, 0, len(sets), sets, 0, None)
            if self._push_size:
                vk.vkCmdPushConstants(commands, self.handle, self._push_stages, 0, self._push_size, pushed)

        return record
