"""The dispatch's images and samplers. Views of one image still share it."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from harness.guest.protocol.capture import Descriptor, ImageView, Sampler
from harness.runs.shrink.standalone.arrays import array
from harness.runs.shrink.standalone.c_text import braces, enumerant, structure
from harness.runs.shrink.standalone.draft import Draft
from harness.runs.shrink.standalone.elements import format_of
from harness.runs.shrink.standalone.fault import CannotWrite

_SWIZZLES = {"0": "ZERO", "1": "ONE"}


class Level(NamedTuple):
    part: str  # the first three arguments of `read_image` and `write_image`
    start: int  # among the view's bytes
    size: int


class View(NamedTuple):
    variable: str
    levels: list[Level]


def add_images(draft: Draft) -> dict[ImageView, View]:
    images: dict[int, dict[ImageView, set[str]]] = {}
    for each in draft.fault.dispatch.descriptors:
        if each.image:
            usage = "VK_IMAGE_USAGE_STORAGE_BIT" if each.type == "STORAGE_IMAGE" else "VK_IMAGE_USAGE_SAMPLED_BIT"
            images.setdefault(each.image.image, {}).setdefault(each.image, set()).add(usage)
    return {view: made for usages in images.values() for view, made in _add_image(draft, usages)}


def _add_image(draft: Draft, usages: dict[ImageView, set[str]]) -> Iterator[tuple[ImageView, View]]:
    """The image has only the levels and layers from the first that a view reaches to the last."""
    top = min(usages, key=lambda each: each.first_level)
    first_layer, aspect = min(each.first_layer for each in usages), _aspect(top.format)
    if len({_dimensions(each) for each in usages}) > 1:
        raise CannotWrite("it sees one image both as 2D and as 3D")
    flags = ["VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT"] * any("CUBE" in each.type for each in usages)
    if len({each.format for each in usages}) > 1:
        flags += ["VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT", "VK_IMAGE_CREATE_EXTENDED_USAGE_BIT"]
    info = structure(
        "VkImageCreateInfo",
        flags=" | ".join(flags),
        imageType=enumerant("IMAGE_TYPE", _dimensions(top)),
        format=enumerant("FORMAT", top.format),
        extent=braces(*top.extent),
        mipLevels=max(each.first_level + each.levels for each in usages) - top.first_level,
        arrayLayers=max(each.first_layer + each.layers for each in usages) - first_layer,
        usage=" | ".join(sorted(set().union(*usages.values()))),
    )
    stems = {view: draft.names.stem(draft.fault.name_of(view)) for view in usages}
    image = f"image_{stems[top]}"
    draft.creations.append(f"VkImage {image} = make_image({aspect}, {info});")
    for view, stem in stems.items():
        level, layer, format = view.first_level - top.first_level, view.first_layer - first_layer, format_of(view)
        swizzles = (enumerant("COMPONENT_SWIZZLE", _SWIZZLES.get(each, each.upper())) for each in view.swizzle)
        info = structure(
            "VkImageViewCreateInfo",
            image=image,
            viewType=enumerant("IMAGE_VIEW_TYPE", view.type),
            format=enumerant("FORMAT", view.format),
            components=view.swizzle != "rgba" and braces(*swizzles),
            subresourceRange=braces(aspect, level, view.levels, layer, view.layers),
        )
        draft.creations.append(f"VkImageView view_{stem} = make_view({' | '.join(sorted(usages[view]))}, {info});")
        content = draft.fault.blobs[view.before]
        data = draft.add_array(f"before_{stem}", content, partial(array, dtype=format.stored.name if format else ""))
        levels, start = [], 0
        for index, (extent, size) in enumerate(_levels(view, len(content))):
            part = f"(VkImageSubresourceLayers){braces(aspect, level + index, layer, view.layers)}"
            levels.append(Level(f"{image}, {part}, (VkExtent3D){braces(*extent)}", start, size))
            draft.uploads.append(
                f"write_image({levels[-1].part}, {f'(char *){data} + {start}' if start else data}, {size});"
            )
            start += size
        yield view, View(f"view_{stem}", levels)


def _dimensions(view: ImageView) -> str:
    return "2D" if "CUBE" in view.type else view.type[:2]


def _aspect(format: str) -> str:
    if re.match(r"D\d.*_S8|.*PLANE", format):
        raise CannotWrite(f"it has an image in the format {format}, whose texels lie in several parts")
    aspect = "DEPTH" if re.match(r"(X8_)?D\d", format) else "STENCIL" if format == "S8_UINT" else "COLOR"
    return f"VK_IMAGE_ASPECT_{aspect}_BIT"


def _levels(view: ImageView, size: int) -> list[tuple[tuple[int, ...], int]]:
    """Each one's extent and bytes."""
    extents = [tuple(max(1, length >> level) for length in view.extent) for level in range(view.levels)]
    block = (1, 1, 1)
    if "_BLOCK" in view.format:
        found = re.match(r"ASTC_(\d+)x(\d+)", view.format)
        block = (int(found[1]), int(found[2]), 1) if found else (4, 4, 1)
    counts = [math.prod(-(-length // step) for length, step in zip(each, block, strict=True)) for each in extents]
    return [(extent, size // sum(counts) * count) for extent, count in zip(extents, counts, strict=True)]


def image_binding(draft: Draft, where: str, descriptor: Descriptor, views: dict[ImageView, View]) -> str:
    view, sampler = descriptor.image, descriptor.sampler
    if view:
        kind = "STORAGE_IMAGE" if descriptor.type == "STORAGE_IMAGE" else "SAMPLED_IMAGE"
        if sampler and not sampler.compare and "LINEAR" in (sampler.mag_filter, sampler.min_filter, sampler.mipmap):
            kind += "_FILTER_LINEAR"
        format, feature = enumerant("FORMAT", view.format), f"VK_FORMAT_FEATURE_{kind}_BIT"
        draft.needs.condition(f"format_features({format}).optimalTilingFeatures & {feature}", f"{feature} for {format}")
        if view.type == "CUBE_ARRAY":
            draft.needs.feature("imageCubeArray")
    made = _sampler(draft, sampler) if sampler else "VK_NULL_HANDLE"
    return f"bind_image({where}, {views[view].variable if view else 'VK_NULL_HANDLE'}, {made});"


def _sampler(draft: Draft, sampler: Sampler) -> str:
    if "CUSTOM" in sampler.border or "CUBIC" in sampler.mag_filter + sampler.min_filter:
        raise CannotWrite("it has a sampler with a border color of its own or a cubic filter")
    if sampler.anisotropy:
        draft.needs.feature("samplerAnisotropy")
    if "MIRROR_CLAMP_TO_EDGE" in sampler.address:
        draft.needs.feature("samplerMirrorClampToEdge")
    modes = zip("UVW", sampler.address, strict=True)
    info = structure(
        "VkSamplerCreateInfo",
        magFilter=enumerant("FILTER", sampler.mag_filter),
        minFilter=enumerant("FILTER", sampler.min_filter),
        mipmapMode=enumerant("SAMPLER_MIPMAP_MODE", sampler.mipmap),
        **{f"addressMode{axis}": enumerant("SAMPLER_ADDRESS_MODE", mode) for axis, mode in modes},
        mipLodBias=sampler.lod_bias,
        anisotropyEnable=sampler.anisotropy and "VK_TRUE",
        maxAnisotropy=sampler.anisotropy,
        compareEnable=sampler.compare and "VK_TRUE",
        compareOp=sampler.compare and enumerant("COMPARE_OP", sampler.compare),
        minLod=sampler.min_lod,
        maxLod=min(sampler.max_lod, 1000.0),  # VK_LOD_CLAMP_NONE
        borderColor="CLAMP_TO_BORDER" in sampler.address and enumerant("BORDER_COLOR", sampler.border),
        unnormalizedCoordinates=sampler.unnormalized and "VK_TRUE",
    )
    return f"make_sampler({info})"
