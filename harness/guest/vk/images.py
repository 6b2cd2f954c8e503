"""Images, samplers and views of texel buffers. An image stays in the general layout, which every use accepts."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import vulkan as vk

from .device import Buffer, Device
from .errors import Unsupported

# What can be asked of a format: its bit of VkFormatFeatureFlags2, and the usage that an image then needs.
_ABILITIES = {
    "sampled images": (0x1, vk.VK_IMAGE_USAGE_SAMPLED_BIT),
    "storage images": (0x2, vk.VK_IMAGE_USAGE_STORAGE_BIT),
    "uniform texel buffers": (0x8, 0),
    "storage texel buffers": (0x10, 0),
    "vertex attributes": (0x40, 0),
    "color targets": (0x80, vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
    "blending": (0x100, 0),
    "depth targets": (0x200, vk.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
    "linear filtering": (0x1000, 0),
    "reads with no declared format": (1 << 31, 0),
    "writes with no declared format": (1 << 32, 0),
}
_ADDRESSES = {"repeat": 0, "mirror": 1, "clamp": 2, "border": 3}  # VkSamplerAddressMode
_BORDERS = {"transparent": 0, "black": 2, "white": 4}  # VkBorderColor; the next is the same for integers
_GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL


def format_number(name: str) -> int:
    return int(getattr(vk, f"VK_FORMAT_{name}"))


def compare_op(word: str) -> int:
    return int(getattr(vk, f"VK_COMPARE_OP_{word.upper()}"))


def check_format(device: Device, format: str, abilities: Iterable[str], *, image: bool) -> None:
    # Before Vulkan 1.3 the high bits are features of the whole device, which the module's capabilities ask for.
    newer = vk.VkFormatProperties3() if device.adapter.features.has("1.3") else None
    found = vk.VkFormatProperties2(pNext=newer)
    vk.lib.vkGetPhysicalDeviceFormatProperties2(device.adapter.handle, format_number(format), vk.ffi.addressof(found))
    has = getattr(newer or found.formatProperties, "optimalTilingFeatures" if image else "bufferFeatures")
    for ability in abilities:
        if not (has if newer else has | 3 << 31) & _ABILITIES[ability][0]:
            raise Unsupported(f"the driver lacks {ability} in the format {format}")


def check_limit(device: Device, name: str, wanted: int) -> None:
    if wanted > (most := device.adapter.limits[name]):
        raise Unsupported(f"the driver lacks a {name} of {wanted}; it has {most}")


@dataclass(frozen=True)
class Extent:
    dimensions: int
    size: tuple[int, int, int]  # x, y and z
    layers: int
    cube: bool

    def at_level(self, level: int) -> tuple[int, ...]:
        return tuple(max(1, length >> level) for length in self.size)


class Image:
    """`sizes` has the bytes of each mip level."""

    def __init__(
        self, device: Device, owner: ExitStack, format: str, extent: Extent, sizes: Sequence[int], abilities: list[str]
    ) -> None:
        self._device, self._owner, self.format, self.extent = device, owner, format, extent
        self._aspect = vk.VK_IMAGE_ASPECT_DEPTH_BIT if format.startswith("D") else vk.VK_IMAGE_ASPECT_COLOR_BIT
        check_format(device, format, abilities, image=True)
        check_limit(device, f"maxImageDimension{'Cube' if extent.cube else f'{extent.dimensions}D'}", max(extent.size))
        check_limit(device, "maxImageArrayLayers", extent.layers)
        usage = vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT
        usage |= sum({_ABILITIES[each][1] for each in abilities})
        kind = (format_number(format), extent.dimensions - 1, vk.VK_IMAGE_TILING_OPTIMAL)
        flags = vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT * extent.cube
        try:
            vk.vkGetPhysicalDeviceImageFormatProperties(device.adapter.handle, *kind, usage, flags)
        except vk.VkErrorFormatNotSupported:
            raise Unsupported(f"the driver lacks {extent.dimensions}D images in the format {format}") from None
        info = vk.VkImageCreateInfo(
            flags=flags,
            format=kind[0],
            imageType=kind[1],
            extent=extent.size,
            mipLevels=len(sizes),
            arrayLayers=extent.layers,
            samples=vk.VK_SAMPLE_COUNT_1_BIT,
            usage=usage,
        )
        self.handle = device.create(owner, "Image", info)
        memory, _ = device.allocate(owner, vk.vkGetImageMemoryRequirements(device.handle, self.handle), "device")
        vk.vkBindImageMemory(device.handle, self.handle, memory, 0)
        self._staging = [Buffer(device, owner, size, "host") for size in sizes]
        device.run(self._make_general)

    def _range(self, levels: int) -> Any:
        return vk.VkImageSubresourceRange(aspectMask=self._aspect, levelCount=levels, layerCount=self.extent.layers)

    def _make_general(self, commands: Any) -> None:
        barrier = vk.VkImageMemoryBarrier(
            dstAccessMask=vk.VK_ACCESS_TRANSFER_WRITE_BIT,
            newLayout=_GENERAL,
            image=self.handle,
            subresourceRange=self._range(len(self._staging)),
        )
        stages = vk.VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, vk.VK_PIPELINE_STAGE_TRANSFER_BIT
        vk.vkCmdPipelineBarrier(commands, *stages, 0, 0, None, 0, None, 1, [barrier])

    def _region(self, level: int) -> Any:
        layers = vk.VkImageSubresourceLayers(aspectMask=self._aspect, mipLevel=level, layerCount=self.extent.layers)
        return vk.VkBufferImageCopy(imageSubresource=layers, imageExtent=self.extent.at_level(level))

    def write(self, levels: Sequence[bytes]) -> None:
        def record(commands: Any) -> None:
            for level, staging in enumerate(self._staging):
                vk.vkCmdCopyBufferToImage(commands, staging.handle, self.handle, _GENERAL, 1, [self._region(level)])

        for staging, data in zip(self._staging, levels, strict=True):
            staging.write(data)
        self._device.run(record)

    def read(self) -> bytes:
        """The first level."""
        staging, regions = self._staging[0], [self._region(0)]
        self._device.run(
            lambda each: vk.vkCmdCopyImageToBuffer(each, self.handle, _GENERAL, staging.handle, 1, regions)
        )
        return staging.read()

    def view(self, *, arrayed: bool, cube: bool = False, all_levels: bool = False) -> Any:
        kind = ("CUBE" if cube else f"{self.extent.dimensions}D") + "_ARRAY" * arrayed
        info = vk.VkImageViewCreateInfo(
            image=self.handle,
            viewType=getattr(vk, f"VK_IMAGE_VIEW_TYPE_{kind}"),
            format=format_number(self.format),
            subresourceRange=self._range(len(self._staging) if all_levels else 1),
        )
        return self._device.create(self._owner, "ImageView", info)


@dataclass(frozen=True)
class Sampling:
    """In the words of a case."""

    filter: str
    mipmap: str
    address: tuple[str, ...]
    border: str
    compare: str | None
    unnormalized: bool

    @property
    def linear(self) -> bool:
        return "linear" in (self.filter, self.mipmap)


def make_sampler(device: Device, owner: ExitStack, sampling: Sampling, *, integers: bool) -> Any:
    u, v, w = (_ADDRESSES[each] for each in (*sampling.address, *sampling.address[-1:] * 2)[:3])
    info = vk.VkSamplerCreateInfo(
        magFilter=int(sampling.filter == "linear"),
        minFilter=int(sampling.filter == "linear"),
        mipmapMode=int(sampling.mipmap == "linear"),
        addressModeU=u,
        addressModeV=v,
        addressModeW=w,
        compareEnable=sampling.compare is not None,
        compareOp=compare_op(sampling.compare or "never"),
        maxLod=0 if sampling.unnormalized else vk.VK_LOD_CLAMP_NONE,
        borderColor=_BORDERS[sampling.border] + integers,
        unnormalizedCoordinates=sampling.unnormalized,
    )
    return device.create(owner, "Sampler", info)


def texel_view(owner: ExitStack, buffer: Buffer, format: str, offset: int, size: int) -> Any:
    info = vk.VkBufferViewCreateInfo(buffer=buffer.handle, format=format_number(format), offset=offset, range=size)
    return buffer.device.create(owner, "BufferView", info)
