"""A render pass with the attachments that a fragment shader asks for, in which nothing is ever drawn."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import vulkan as vk

from ..module.interface import Interface
from ..module.linkage import Linkage
from ..module.tables.grammar import BuiltIn, Capability, Decoration, Op, StorageClass
from .adapter import Adapter
from .device import Device
from .errors import Unsupported

_GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL
_FLOATS = vk.VK_FORMAT_R32G32B32A32_SFLOAT
_INTEGERS = (vk.VK_FORMAT_R32G32B32A32_UINT, vk.VK_FORMAT_R32G32B32A32_SINT)  # by their signedness
_BLENDABLE = vk.VK_FORMAT_R16G16B16A16_SFLOAT
_DEPTHS = (vk.VK_FORMAT_D32_SFLOAT_S8_UINT, vk.VK_FORMAT_D24_UNORM_S8_UINT)  # every device has one of them
_COLOR, _INPUT = vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, vk.VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT
_DEPTH = vk.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
_SAMPLES = 4  # the one count above 1 that every device has
_LAYERS = 2  # or views
_OF_SAMPLES = {BuiltIn.SampleId, BuiltIn.SamplePosition, BuiltIn.SampleMask}


@dataclass(frozen=True)
class Targets:
    """A driver leaves out the code for an output that leads nowhere."""

    colors: Mapping[int, int] = field(default_factory=lambda: {0: _FLOATS})  # formats, by location
    inputs: Mapping[int, tuple[int, int]] = field(default_factory=dict)  # formats and samples, by index
    depth: int = 0  # a format
    dual_source: bool = False
    samples: int = 1


def targets_of(adapter: Adapter, interface: Interface, linkage: Linkage) -> Targets:
    outputs = linkage.located(StorageClass.Output)
    dual_source = any(each.mark(Decoration.Index) for each in outputs)
    colors = {}
    for location, vector in (pair for each in outputs for pair in each.locations()):
        *_, scalar = vector.walk()
        floats = _BLENDABLE if dual_source else _FLOATS
        colors[location] = _INTEGERS[scalar.numbers[1]] if scalar.op == Op.TypeInt else floats
    if dual_source and not adapter.features.has("dualSrcBlend"):
        raise Unsupported("the driver lacks dualSrcBlend")
    inputs: dict[int, tuple[int, int]] = {}
    for each in interface.bindings:
        if each.image and (first := linkage.mark(each.variable, Decoration.InputAttachmentIndex)) is not None:
            format = _FLOATS if "int" not in each.image.dtype else _INTEGERS[each.image.dtype.startswith("int")]
            inputs |= dict.fromkeys(
                range(first, first + each.count), (format, _SAMPLES if each.image.multisampled else 1)
            )
    written = linkage.builtins(StorageClass.Output)
    depth = 0
    if written & {BuiltIn.FragDepth, BuiltIn.FragStencilRefEXT}:
        depth = next(f for f in _DEPTHS if adapter.format_has(f, vk.VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT))
    by_sample = (written | linkage.builtins(StorageClass.Input)) & _OF_SAMPLES or {
        Capability.SampleRateShading,
        Capability.InterpolationFunction,
    }.intersection(interface.requirements.capabilities)
    possible = all(_multisamples(adapter, each, _COLOR) for each in {*colors.values()})
    for format, samples in inputs.values():
        if samples > 1 and not _multisamples(adapter, format, _INPUT):
            raise Unsupported("the driver lacks multisampled input attachments of that type")
    return Targets(colors, inputs, depth, dual_source, _SAMPLES if by_sample and possible else 1)


def _multisamples(adapter: Adapter, format: int, usage: int) -> bool:
    found = vk.vkGetPhysicalDeviceImageFormatProperties(
        adapter.handle, format, vk.VK_IMAGE_TYPE_2D, vk.VK_IMAGE_TILING_OPTIMAL, usage, 0
    )
    return bool(found.sampleCounts & _SAMPLES)


class BlankPass:
    def __init__(self, device: Device, owner: ExitStack, targets: Targets, *, multiview: bool) -> None:
        self._device, self._owner, self._multiview = device, owner, multiview
        self._attachments: list[tuple[int, int, int]] = []  # the format, the samples and the usage of each
        colors = self._references({at: (format, targets.samples, _COLOR) for at, format in targets.colors.items()})
        inputs = self._references({at: (*each, _INPUT) for at, each in targets.inputs.items()})
        depth = self._references({0: (targets.depth, targets.samples, _DEPTH)} if targets.depth else {})
        subpass = vk.VkSubpassDescription(
            pColorAttachments=colors, pInputAttachments=inputs, pDepthStencilAttachment=depth
        )
        unread, unkept = vk.VK_ATTACHMENT_LOAD_OP_DONT_CARE, vk.VK_ATTACHMENT_STORE_OP_DONT_CARE
        described = [
            vk.VkAttachmentDescription(
                format=format,
                samples=samples,
                loadOp=unread,
                storeOp=unkept,
                stencilLoadOp=unread,
                stencilStoreOp=unkept,
                finalLayout=_GENERAL,
            )
            for format, samples, _ in self._attachments
        ]
        views = vk.VkRenderPassMultiviewCreateInfo(pViewMasks=[(1 << _LAYERS) - 1]) if multiview else None
        info = vk.VkRenderPassCreateInfo(pNext=views, pAttachments=described or None, pSubpasses=[subpass])
        self.handle = device.create(owner, "RenderPass", info)

    def _references(self, wanted: Mapping[int, tuple[int, int, int]]) -> list[Any] | None:
        numbers = {at: len(self._attachments) + index for index, at in enumerate(wanted)}
        self._attachments += wanted.values()
        return [
            vk.VkAttachmentReference(attachment=numbers.get(at, 0xFFFFFFFF), layout=_GENERAL)
            for at in range(max(wanted, default=-1) + 1)
        ] or None

    def beginning(self) -> Any:
        """The VkRenderPassBeginInfo, with images of one pixel."""
        views = [self._view(*each) for each in self._attachments]
        info = vk.VkFramebufferCreateInfo(
            renderPass=self.handle,
            pAttachments=views or None,
            width=1,
            height=1,
            layers=1 if self._multiview else _LAYERS,
        )
        framebuffer = self._device.create(self._owner, "Framebuffer", info)
        return vk.VkRenderPassBeginInfo(renderPass=self.handle, framebuffer=framebuffer, renderArea=[[0, 0], [1, 1]])

    def _view(self, format: int, samples: int, usage: int) -> Any:
        device, owner = self._device, self._owner
        info = vk.VkImageCreateInfo(
            imageType=vk.VK_IMAGE_TYPE_2D,
            format=format,
            extent=[1, 1, 1],
            mipLevels=1,
            arrayLayers=_LAYERS,
            samples=samples,
            usage=usage,
        )
        image = device.create(owner, "Image", info)
        memory, _ = device.allocate(owner, vk.vkGetImageMemoryRequirements(device.handle, image), "device")
        vk.vkBindImageMemory(device.handle, image, memory, 0)
        both = vk.VK_IMAGE_ASPECT_DEPTH_BIT | vk.VK_IMAGE_ASPECT_STENCIL_BIT
        part = vk.VkImageSubresourceRange(
            aspectMask=both if usage == _DEPTH else vk.VK_IMAGE_ASPECT_COLOR_BIT, levelCount=1, layerCount=_LAYERS
        )
        view = vk.VkImageViewCreateInfo(
            image=image, viewType=vk.VK_IMAGE_VIEW_TYPE_2D_ARRAY, format=format, subresourceRange=part
        )
        return device.create(owner, "ImageView", view)
