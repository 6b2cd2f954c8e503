"""A draw: its render pass, its pipeline and its commands. Targets keep what they held, so steps can draw over it."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import vulkan as vk

from .device import Command, Device
from .errors import Unsupported
from .images import Image, check_format, check_limit, compare_op, format_number
from .layout import Range

_POINT, _GENERAL = vk.VK_PIPELINE_BIND_POINT_GRAPHICS, vk.VK_IMAGE_LAYOUT_GENERAL
_TOPOLOGIES = (  # in the order of VkPrimitiveTopology
    *("points", "lines", "line_strip", "triangles", "triangle_strip", "triangle_fan"),
    *("lines_adjacency", "line_strip_adjacency", "triangles_adjacency", "triangle_strip_adjacency", "patches"),
)


@dataclass(frozen=True)
class Attribute:
    """One buffer. A matrix or an array takes a location for each of its `columns`."""

    array: str
    location: int
    format: str
    columns: int
    stride: int
    per_instance: bool


@dataclass(frozen=True)
class Blending:
    """The ends of the names of Vulkan's factors and operations."""

    src: str
    dst: str
    op: str
    src_alpha: str
    dst_alpha: str


@dataclass(frozen=True)
class Target:
    array: str
    location: int
    mask: int  # the channels that the shader has an output for
    blending: Blending | None


@dataclass(frozen=True)
class DepthTest:
    array: str
    compare: str
    write: bool


@dataclass(frozen=True, kw_only=True)
class Draw:
    """Buffers and images are given by name."""

    size: tuple[int, int]
    layers: int
    viewport: tuple[float, ...]  # x, y, width and height
    cull: str
    front: str
    targets: tuple[Target, ...]
    depth: DepthTest | None
    rasterizes: bool
    groups: tuple[int, ...] = ()  # of a task or mesh shader, which has none of the rest
    attributes: tuple[Attribute, ...] = ()
    indices: str | None = None
    index_size: int = 0
    restart: bool = False
    topology: str = "triangles"
    patch: int = 0
    vertices: int = 0
    instances: int = 1


class Drawing:
    """`stages` are what `shader_stage` gave, and `layout` is a VkPipelineLayout."""

    def __init__(
        self, device: Device, owner: ExitStack, draw: Draw, stages: list[Any], layout: Any, images: Mapping[str, Image]
    ) -> None:
        self._device, self._owner, self._draw = device, owner, draw
        self._check()
        self._by_location = [
            next((each for each in draw.targets if each.location == location), None)
            for location in range(max((each.location + 1 for each in draw.targets), default=0))
        ]
        attached = [images[each.array] for each in draw.targets] + ([images[draw.depth.array]] if draw.depth else [])
        self._pass = self._render_pass(attached)
        views = [image.view(arrayed=image.extent.layers > 1) for image in attached]
        width, height = draw.size
        frame = vk.VkFramebufferCreateInfo(
            renderPass=self._pass, pAttachments=views or None, width=width, height=height, layers=draw.layers
        )
        self._frame = device.create(owner, "Framebuffer", frame)
        self._pipeline = self._make_pipeline(stages, layout)

    def _check(self) -> None:
        device, draw = self._device, self._draw
        wanted = {
            "maxFramebufferWidth": draw.size[0],
            "maxFramebufferHeight": draw.size[1],
            "maxFramebufferLayers": draw.layers,
            "maxColorAttachments": max((each.location + 1 for each in draw.targets), default=0),
            "maxVertexInputAttributes": max((each.location + each.columns for each in draw.attributes), default=0),
            "maxVertexInputBindings": len(draw.attributes),
            "maxTessellationPatchSize": draw.patch,
        }
        for name, amount in wanted.items():
            check_limit(device, name, amount)
        for each in draw.attributes:
            check_format(device, each.format, ["vertex attributes"], image=False)
        features = {
            "independentBlend": len({(each.mask, each.blending) for each in draw.targets}) > 1,
            "geometryShader": draw.topology.endswith("adjacency"),
        }
        for name in (name for name, needed in features.items() if needed and not device.adapter.features.has(name)):
            raise Unsupported(f"the driver lacks {name}")

    def _render_pass(self, attached: Sequence[Image]) -> Any:
        descriptions = [
            vk.VkAttachmentDescription(
                format=format_number(image.format),
                samples=vk.VK_SAMPLE_COUNT_1_BIT,
                loadOp=vk.VK_ATTACHMENT_LOAD_OP_LOAD,
                storeOp=vk.VK_ATTACHMENT_STORE_OP_STORE,
                stencilLoadOp=vk.VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                stencilStoreOp=vk.VK_ATTACHMENT_STORE_OP_DONT_CARE,
                initialLayout=_GENERAL,
                finalLayout=_GENERAL,
            )
            for image in attached
        ]
        targets, unused = self._draw.targets, 0xFFFF_FFFF
        colors = [(targets.index(each) if each else unused, _GENERAL) for each in self._by_location]
        depth = [(len(targets), _GENERAL)] if self._draw.depth else None
        subpass = vk.VkSubpassDescription(pColorAttachments=colors or None, pDepthStencilAttachment=depth)
        info = vk.VkRenderPassCreateInfo(pAttachments=descriptions or None, pSubpasses=[subpass])
        return self._device.create(self._owner, "RenderPass", info)

    def _make_pipeline(self, stages: list[Any], layout: Any) -> Any:
        draw, depth = self._draw, self._draw.depth
        # An unused location's state is that of a used one, so that no feature is needed for it.
        blends = [_blend_state(each or draw.targets[0]) for each in self._by_location]
        info = vk.VkGraphicsPipelineCreateInfo(
            pStages=stages,
            **({} if draw.groups else self._vertex_states()),
            pViewportState=vk.VkPipelineViewportStateCreateInfo(
                pViewports=[(*draw.viewport, 0, 1)], pScissors=[((0, 0), draw.size)]
            ),
            pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(
                rasterizerDiscardEnable=not draw.rasterizes,
                cullMode=("none", "front", "back").index(draw.cull),
                frontFace=int(draw.front == "clockwise"),
                lineWidth=1,
            ),
            pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=vk.VK_SAMPLE_COUNT_1_BIT),
            pDepthStencilState=depth
            and vk.VkPipelineDepthStencilStateCreateInfo(
                depthTestEnable=True, depthWriteEnable=depth.write, depthCompareOp=compare_op(depth.compare)
            ),
            pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(pAttachments=blends or None),
            layout=layout,
            renderPass=self._pass,
        )
        self._created = vk.vkCreateGraphicsPipelines(self._device.handle, vk.ffi.NULL, 1, [info], None)
        self._owner.callback(vk.vkDestroyPipeline, self._device.handle, self._created[0], None)
        return self._created[0]

    def _vertex_states(self) -> dict[str, Any]:
        draw = self._draw
        bindings = [(index, each.stride, int(each.per_instance)) for index, each in enumerate(draw.attributes)]
        attributes = [
            (each.location + column, index, format_number(each.format), column * each.stride // each.columns)
            for index, each in enumerate(draw.attributes)
            for column in range(each.columns)
        ]
        return {
            "pVertexInputState": vk.VkPipelineVertexInputStateCreateInfo(
                pVertexBindingDescriptions=bindings or None, pVertexAttributeDescriptions=attributes or None
            ),
            "pInputAssemblyState": vk.VkPipelineInputAssemblyStateCreateInfo(
                topology=_TOPOLOGIES.index(draw.topology), primitiveRestartEnable=draw.restart
            ),
            "pTessellationState": draw.patch
            and vk.VkPipelineTessellationStateCreateInfo(patchControlPoints=draw.patch),
        }

    def command(self, bind: Command, buffers: Mapping[str, Range]) -> Command:
        """`bind` records the descriptors and the push constants."""
        draw = self._draw
        begin = vk.VkRenderPassBeginInfo(renderPass=self._pass, framebuffer=self._frame, renderArea=((0, 0), draw.size))

        def record(commands: Any) -> None:
            vk.vkCmdBeginRenderPass(commands, begin, vk.VK_SUBPASS_CONTENTS_INLINE)
            vk.vkCmdBindPipeline(commands, _POINT, self._pipeline)
            bind(commands)
            for index, part in enumerate(buffers[each.array] for each in draw.attributes):
                vk.vkCmdBindVertexBuffers(commands, index, 1, [part.buffer.handle], [part.offset])
            if draw.groups:
                signature = "void(*)(void*, uint32_t, uint32_t, uint32_t)"
                self._device.function(signature, "vkCmdDrawMeshTasksEXT")(commands, *draw.groups)
            elif draw.indices:
                part = buffers[draw.indices]
                vk.vkCmdBindIndexBuffer(commands, part.buffer.handle, part.offset, int(draw.index_size == 4))
                vk.vkCmdDrawIndexed(commands, draw.vertices, draw.instances, 0, 0, 0)
            else:
                vk.vkCmdDraw(commands, draw.vertices, draw.instances, 0, 0)
            vk.vkCmdEndRenderPass(commands)

        return record


def _blend_state(target: Target) -> Any:
    if not (blending := target.blending):
        return vk.VkPipelineColorBlendAttachmentState(colorWriteMask=target.mask)
    words = (blending.src, blending.dst, blending.src_alpha, blending.dst_alpha)
    src, dst, src_alpha, dst_alpha = (getattr(vk, f"VK_BLEND_FACTOR_{word.upper()}") for word in words)
    op = getattr(vk, f"VK_BLEND_OP_{blending.op.upper()}")
    return vk.VkPipelineColorBlendAttachmentState(True, src, dst, op, src_alpha, dst_alpha, op, target.mask)
