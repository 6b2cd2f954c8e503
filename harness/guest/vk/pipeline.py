"""A module as a stage of a pipeline, and the compute pipeline."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import accumulate
from typing import Any

import vulkan as vk

from ..module.binary import is_swapped
from ..module.errors import BadModule
from ..module.interface import Interface
from ..module.reflect import reflect
from .capabilities import check_limits
from .device import Command, Device
from .errors import Unsupported
from .layout import STAGE_BITS, Descriptors, Layout, Slot
from .matrices import check_matrices

_POINT = vk.VK_PIPELINE_BIND_POINT_COMPUTE
_FULL_SUBGROUPS = 2  # VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT, which the package lacks


def shader_stage(
    device: Device, owner: ExitStack, code: bytes, interface: Interface, constants: Mapping[int, bytes] | None = None
) -> Any:
    """Its VkPipelineShaderStageCreateInfo, which must keep a name of its own until the pipeline is made."""
    if is_swapped(code):
        raise BadModule("its words are not in this machine's byte order, which Vulkan demands")
    adapter = device.adapter
    check_limits(adapter.limits, interface)
    if interface.matrices:
        check_matrices(adapter.matrices, interface, adapter.subgroup_size, adapter.limits["maxComputeSharedMemorySize"])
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
    full = _FULL_SUBGROUPS if interface.matrices and interface.requirements.version < (1, 6) else 0
    return vk.VkPipelineShaderStageCreateInfo(
        flags=full, stage=STAGE_BITS[interface.stage], module=module, pName=interface.entry, pSpecializationInfo=special
    )


class Pipeline:
    """The device must be one that `Devices.suited_to` gave for the module. `Layout` explains `unbound` and `counts`."""

    def __init__(
        self,
        device: Device,
        owner: ExitStack,
        code: bytes,
        constants: Mapping[int, bytes] | None = None,
        *,
        entry: str | None = None,
        unbound: bool = False,
        counts: Mapping[Slot, int] | None = None,
        flags: int = 0,
        interface: Interface | None = None,  # where the caller has read it already
    ) -> None:
        self.device = device
        self.interface = interface or reflect(code, constants, entry)
        if self.interface.stage != "compute":
            raise Unsupported(f"a {self.interface.stage} shader; only compute pipelines are made")
        stage = shader_stage(device, owner, code, self.interface, constants)
        self._layout = Layout(device, owner, [self.interface], unbound=unbound, counts=counts)
        info = vk.VkComputePipelineCreateInfo(flags=flags, stage=stage, layout=self._layout.handle)
        self._created = vk.vkCreateComputePipelines(device.handle, vk.ffi.NULL, 1, [info], None)
        self.handle = self._created[0]
        owner.callback(vk.vkDestroyPipeline, device.handle, self.handle, None)

    def dispatch(self, descriptors: Descriptors, push: bytes, groups: Sequence[int]) -> Command:
        for axis, count in enumerate(groups):
            if count > (most := self.device.adapter.limits[name := f"maxComputeWorkGroupCount[{axis}]"]):
                raise Unsupported(f"the driver lacks a {name} of {count}; it has {most}")
        bind = self._layout.bind(_POINT, descriptors, push)

        def record(commands: Any) -> None:
            vk.vkCmdBindPipeline(commands, _POINT, self.handle)
            bind(commands)
            vk.vkCmdDispatch(commands, *groups)

        return record
