"""Writes what the layers use of Khronos's two utility headers, which conda-forge lacks, from Vulkan's registry."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

_FIRST_PARAMETERS = {"Instance": "VkInstance|VkPhysicalDevice", "Device": "VkDevice|VkQueue|VkCommandBuffer"}


def write_headers(prefix: Path) -> None:
    """`prefix` holds Vulkan's own headers, and vk.xml."""
    core = (prefix / "include/vulkan/vulkan_core.h").read_text(encoding="utf-8")
    registry = ElementTree.parse(prefix / "share/vulkan/registry/vk.xml")
    formats = [each for each in registry.iterfind("formats/format") if f" {each.attrib['name']} = " in core]
    (folder := prefix / "include/vulkan/utility").mkdir()
    for name, lines in (("vk_dispatch_table.h", _tables(core)), ("vk_format_utils.h", _formats(formats))):
        (folder / name).write_text("\n".join(("#pragma once", "#include <vulkan/vulkan.h>", *lines, "")), "utf-8")


def _tables(core: str) -> Iterator[str]:
    for kind, first in _FIRST_PARAMETERS.items():
        calls = re.findall(rf"\(VKAPI_PTR \*PFN_vk(\w+)\)\((?:{first}) ", core)
        table, getter = f"Vku{kind}DispatchTable", f"Get{kind}ProcAddr"
        yield "typedef struct {"
        yield from (f"PFN_vk{call} {call};" for call in calls)
        yield f"}} {table};"
        yield f"static inline void vkuInit{kind}DispatchTable(Vk{kind} handle, {table} *table, PFN_vk{getter} get) {{"
        yield f"table->{getter} = get;"
        yield from (f'table->{call} = (PFN_vk{call})get(handle, "vk{call}");' for call in calls if call != getter)
        yield "}"


def _facts(each: ElementTree.Element) -> dict[str, object]:
    """By the signature of the function that gives each."""
    bits = {part.attrib["name"]: part.attrib["bits"] for part in each.iter("component")}
    colours = {bits[name] for name in "RGBA" if name in bits}
    planes = [plane.attrib["compatible"] for plane in each.iter("plane")]
    of_aspect = "".join(f"aspect == VK_IMAGE_ASPECT_PLANE_{at}_BIT ? {plane} : " for at, plane in enumerate(planes))
    numbers = {part.attrib["numericFormat"] for part in each.iter("component")}
    channels = ("Red", "Green", "Blue", "Alpha")
    return {
        "uint32_t vkuFormatElementSize": 0 if planes else each.attrib["blockSize"],
        "uint32_t vkuFormatDepthSize": bits.get("D", 0),
        "VkExtent3D vkuFormatTexelBlockExtent": f"(VkExtent3D){{{each.get('blockExtent', '1,1,1')}}}",
        "VkFormat vkuFindMultiplaneCompatibleFormat": f"{of_aspect}VK_FORMAT_UNDEFINED",
        "int vkuFormatIsMultiplane": int(bool(planes)),
        "int vkuFormatIs16bit": int(colours == {"16"}),
        "int vkuFormatIs32bit": int(colours == {"32"}),
        "int vkuFormatIsSFLOAT": int(numbers == {"SFLOAT"}),
        **{f"int vkuFormatHas{name}": int(name[0] in bits) for name in channels},
    }


def _formats(formats: list[ElementTree.Element]) -> Iterator[str]:
    facts = {each.attrib["name"]: _facts(each) for each in formats}
    for function, otherwise in _facts(ElementTree.Element("format", blockSize="0")).items():
        more = ", VkImageAspectFlags aspect" if "Compatible" in function else ""
        yield f"inline {function}(VkFormat format{more}) {{ switch (format) {{"
        yield from (
            f"case {name}: return {own[function]};" for name, own in facts.items() if own[function] != otherwise
        )
        yield f"default: return {otherwise}; }} }}"
