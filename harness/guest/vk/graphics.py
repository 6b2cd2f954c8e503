"""A graphics pipeline around one stage, which is made to be compiled and never draws."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import vulkan as vk

from ..module.company import PATCH_SIZE
from ..module.interface import Interface
from ..module.linkage import Linkage
from ..module.tables.grammar import BuiltIn, ExecutionMode, Op, StorageClass
from .blank_pass import BlankPass, Targets, targets_of
from .device import Buffer, Command, Device
from .errors import Unsupported
from .layout import Layout

_POINT = vk.VK_PIPELINE_BIND_POINT_GRAPHICS
_TOPOLOGIES: dict[int, int] = {  # by what a geometry shader takes
    ExecutionMode.InputPoints: vk.VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
    ExecutionMode.InputLines: vk.VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
    ExecutionMode.InputLinesAdjacency: vk.VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
    ExecutionMode.InputTrianglesAdjacency: vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY,
}
_MULTIVIEW = {
    "geometry": "multiviewGeometryShader",
    "tessellation control": "multiviewTessellationShader",
    "mesh": "multiviewMeshShader",
}
_ATTRIBUTE_BYTES = 16  # of one location
_NO_VERTEX = b"\xff" * 4


class LoneGraphics:
    """The first of the interfaces is the stage that matters, and `linkage` is its. `stages` has them all."""

    def __init__(
        self,
        device: Device,
        owner: ExitStack,
        interfaces: Sequence[Interface],
        linkage: Linkage,
        stages: Sequence[Any],
        layout: Layout,
        flags: int,
    ) -> None:
        self._device, self._owner, self._layout = device, owner, layout
        subject, adapter = interfaces[0], device.adapter
        present = {each.stage for each in interfaces}
        self._meshes, patches = "mesh" in present, "tessellation control" in present
        targets = targets_of(adapter, subject, linkage) if subject.stage == "fragment" else Targets()
        # With one view the index would be a constant. A stage that picks the layer itself cannot have more.
        multiview = (
            BuiltIn.ViewIndex in linkage.builtins(StorageClass.Input)
            and BuiltIn.Layer not in linkage.builtins(StorageClass.Output)
            and not (subject.stage == "fragment" and "geometry" in present)
            and all(adapter.features.has(_MULTIVIEW[stage]) for stage in present & _MULTIVIEW.keys())
        )
        self._pass = BlankPass(device, owner, targets, multiview=multiview)
        attributes = self._attributes(linkage) if subject.stage == "vertex" else []
        self._vertex_bytes = _ATTRIBUTE_BYTES * (2 + max((each.location for each in attributes), default=0))
        vertices = vk.VkPipelineVertexInputStateCreateInfo(
            pVertexBindingDescriptions=[vk.VkVertexInputBindingDescription()],
            pVertexAttributeDescriptions=attributes or None,
        )
        taken = (_TOPOLOGIES[mode] for mode in subject.modes if mode in _TOPOLOGIES)
        topology = next(taken, vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST)
        assembly = vk.VkPipelineInputAssemblyStateCreateInfo(
            topology=vk.VK_PRIMITIVE_TOPOLOGY_PATCH_LIST if patches else topology
        )
        (size,) = subject.modes.get(ExecutionMode.OutputVertices, (0,)) if "tess" in subject.stage else (0,)
        tessellation = vk.VkPipelineTessellationStateCreateInfo(patchControlPoints=max(size, PATCH_SIZE))
        replace = vk.VkStencilOpState(passOp=vk.VK_STENCIL_OP_REPLACE, compareOp=vk.VK_COMPARE_OP_ALWAYS, writeMask=255)
        info = vk.VkGraphicsPipelineCreateInfo(
            flags=flags,
            pStages=stages,
            pVertexInputState=None if self._meshes else vertices,
            pInputAssemblyState=None if self._meshes else assembly,
            pTessellationState=tessellation if patches else None,
            pViewportState=vk.VkPipelineViewportStateCreateInfo(
                pViewports=[vk.VkViewport(width=1, height=1, maxDepth=1)], pScissors=[vk.VkRect2D()]
            ),
            pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(lineWidth=1),
            pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=targets.samples),
            pDepthStencilState=vk.VkPipelineDepthStencilStateCreateInfo(
                depthTestEnable=True,
                depthWriteEnable=True,
                depthCompareOp=vk.VK_COMPARE_OP_LESS,
                stencilTestEnable=BuiltIn.FragStencilRefEXT in linkage.builtins(StorageClass.Output),
                front=replace,
                back=replace,
            ),
            pColorBlendState=_blending(targets),
            layout=layout.handle,
            renderPass=self._pass.handle,
        )
        self._created = vk.vkCreateGraphicsPipelines(device.handle, vk.ffi.NULL, 1, [info], None)
        self.handle = self._created[0]
        owner.callback(vk.vkDestroyPipeline, device.handle, self.handle, None)

    def _attributes(self, linkage: Linkage) -> list[Any]:
        found = {}
        for location, vector in (pair for each in linkage.located(StorageClass.Input) for pair in each.locations()):
            *_, scalar = vector.walk()
            bits, lanes = (64, vector.size // 8) if scalar.size == 8 else (32, 4)
            kind = "SFLOAT" if scalar.op == Op.TypeFloat else "SINT" if scalar.numbers[1] else "UINT"
            if bits == 64 and location in found:  # two doubles may share a location
                lanes = 2
            name = f"VK_FORMAT_{''.join(f'{channel}{bits}' for channel in 'RGBA'[:lanes])}_{kind}"
            if not self._device.adapter.format_has(
                format := getattr(vk, name), vk.VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT, in_buffers=True
            ):
                raise Unsupported(f"the driver lacks vertex buffers of {name}")
            found[location] = vk.VkVertexInputAttributeDescription(
                location=location, format=format, offset=_ATTRIBUTE_BYTES * location
            )
        return list(found.values())

    def idle_draw(self, *, by_index: bool) -> Command:
        """A draw for which a software driver makes all the pipeline's machine code, and runs none of it.

        lavapipe compiles before it finds that one vertex is no primitive, or that there are no groups. SwiftShader
        needs a primitive, `by_index`. It marks an empty place in its cache of vertices with the largest index, and so
        takes a vertex of that index for one that is shaded already.
        """
        device = self._device
        usage = vk.VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | vk.VK_BUFFER_USAGE_INDEX_BUFFER_BIT
        buffer = Buffer(device, self._owner, self._vertex_bytes, "host", usage)
        buffer.write(_NO_VERTEX * (buffer.size // 4))
        beginning, bind = self._pass.beginning(), self._layout.bind(_POINT, {}, b"")

        def record(commands: Any) -> None:
            vk.vkCmdBeginRenderPass(commands, beginning, vk.VK_SUBPASS_CONTENTS_INLINE)
            vk.vkCmdBindPipeline(commands, _POINT, self.handle)
            bind(commands)
            vk.vkCmdBindVertexBuffers(commands, 0, 1, [buffer.handle], [0])
            if self._meshes:
                device.function("void(*)(void*, int, int, int)", "vkCmdDrawMeshTasksEXT")(commands, 0, 0, 0)
            elif by_index:
                vk.vkCmdBindIndexBuffer(commands, buffer.handle, 0, vk.VK_INDEX_TYPE_UINT32)
                vk.vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0)
            else:
                vk.vkCmdDraw(commands, 1, 1, 0, 0)
            vk.vkCmdEndRenderPass(commands)

        return record


def _blending(targets: Targets) -> Any:
    second = vk.VK_BLEND_FACTOR_SRC1_COLOR if targets.dual_source else 0
    state = vk.VkPipelineColorBlendAttachmentState(
        blendEnable=targets.dual_source,
        srcColorBlendFactor=vk.VK_BLEND_FACTOR_ONE,
        dstColorBlendFactor=second,
        srcAlphaBlendFactor=vk.VK_BLEND_FACTOR_ONE,
        dstAlphaBlendFactor=second,
        colorWriteMask=0xF,
    )
    count = max(targets.colors, default=-1) + 1
    return vk.VkPipelineColorBlendStateCreateInfo(pAttachments=[state] * count or None)
