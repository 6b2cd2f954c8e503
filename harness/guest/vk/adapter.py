"""The visible physical devices, and what each says of itself."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import vulkan as vk

from ..module.tables.registry import COMPONENT_TYPES, STRUCTURE_TYPES, SUBGROUP_OPERATIONS
from .features import VERSIONS, Features, Structure
from .matrices import MatrixShape, MatrixSupport

_KINDS = {2: "discrete", 1: "integrated", 3: "virtual", 0: "other", 4: "cpu"}  # the most wanted first
NOTABLE_LIMITS = (
    "maxComputeWorkGroupInvocations",
    "maxComputeWorkGroupSize",
    "maxComputeWorkGroupCount",
    "maxComputeSharedMemorySize",
    "maxPushConstantsSize",
    "maxStorageBufferRange",
    "maxUniformBufferRange",
    "maxBoundDescriptorSets",
    "maxPerStageDescriptorStorageBuffers",
    "maxPerStageDescriptorUniformBuffers",
    "minStorageBufferOffsetAlignment",
)
# Each structure of further limits, by the extension that brings it.
_MORE_LIMITS = {
    "VK_EXT_mesh_shader": "MeshShaderPropertiesEXT",
    "VK_KHR_ray_tracing_pipeline": "RayTracingPipelinePropertiesKHR",
    "VK_KHR_acceleration_structure": "AccelerationStructurePropertiesKHR",
    "VK_KHR_cooperative_matrix": "CooperativeMatrixPropertiesKHR",
    "VK_EXT_transform_feedback": "TransformFeedbackPropertiesEXT",
}


class Link:
    """A Vulkan structure that holds only 32-bit members, so that it may be newer than the `vulkan` package."""

    def __init__(self, structure_type: int, words: int, then: "Link | None" = None) -> None:
        self.memory = vk.ffi.new("VkBaseOutStructure[]", 2 + words // 2)
        self.words = vk.ffi.cast("uint32_t*", self.memory + 1)
        self._then = then  # which must live as long as this one
        vk.ffi.cast("uint32_t*", self.memory)[0] = structure_type
        self.memory[0].pNext = then.memory if then else vk.ffi.NULL


class Adapter:
    def __init__(self, instance: Any, handle: Any, instance_version: str) -> None:
        self.instance, self.handle = instance, handle
        basic = vk.vkGetPhysicalDeviceProperties(handle)
        self.name: str = basic.deviceName
        self.kind = _KINDS.get(basic.deviceType, "other")
        self.api_version = _dotted(basic.apiVersion)
        newest = min(basic.apiVersion, _packed(instance_version))
        api = next(version for version in reversed(VERSIONS) if _packed(version) <= newest)
        extensions = {each.extensionName for each in vk.vkEnumerateDeviceExtensionProperties(handle, None)}
        self.limits = _numbers(basic.limits)
        for name in extensions & _MORE_LIMITS.keys():
            self.limits |= _numbers(self._properties(getattr(vk, f"VkPhysicalDevice{_MORE_LIMITS[name]}")()))

        subgroup = self._properties(vk.VkPhysicalDeviceSubgroupProperties())
        self.subgroup_size: int = subgroup.subgroupSize
        self.limits["subgroupSupportedStages"] = subgroup.supportedStages
        self.limits["subgroupQuadOperationsInAllStages"] = subgroup.quadOperationsInAllStages
        properties = {name for name, bit in SUBGROUP_OPERATIONS.items() if subgroup.supportedOperations & bit}
        if api != "1.1" or "VK_KHR_shader_float_controls" in extensions:
            controls = self._properties(vk.VkPhysicalDeviceFloatControlsProperties())
            properties |= {name for name in dir(controls) if "Float" in name and getattr(controls, name)}
        self.features = Features(api, extensions, properties, self._query)

        self.driver, self.version = "", _dotted(basic.driverVersion)
        if api != "1.1":
            newer = self._properties(vk.VkPhysicalDeviceDriverProperties())
            self.driver = vk.ffi.string(newer.driverName).decode(errors="replace")
            self.version = vk.ffi.string(newer.driverInfo).decode(errors="replace") or self.version

    def format_has(self, format: int, feature: int, *, in_buffers: bool = False) -> bool:
        found = vk.vkGetPhysicalDeviceFormatProperties(self.handle, format)
        return bool((found.bufferFeatures if in_buffers else found.optimalTilingFeatures) & feature)

    def _properties(self, blank: Any) -> Any:
        outer = vk.VkPhysicalDeviceProperties2(pNext=blank)
        vk.lib.vkGetPhysicalDeviceProperties2(self.handle, vk.ffi.addressof(outer))
        return blank

    def _query(self, structure: Structure) -> set[str]:
        head = asked = Link(structure.type, len(structure.members))
        if structure.type != (outer := vk.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2):
            head = Link(outer, vk.ffi.sizeof("VkPhysicalDeviceFeatures") // 4, asked)
        vk.lib.vkGetPhysicalDeviceFeatures2(self.handle, vk.ffi.cast("VkPhysicalDeviceFeatures2*", head.memory))
        return {name for index, name in enumerate(structure.members) if asked.words[index]}

    @cached_property
    def matrices(self) -> MatrixSupport:
        if not self.features.has("cooperativeMatrix"):
            return MatrixSupport()
        shapes = [_shape(words) for words in self._listed("CooperativeMatrixPropertiesKHR", 9)]
        if not self.features.has("VK_NV_cooperative_matrix2"):
            return MatrixSupport(tuple(shapes))
        if self.features.has("cooperativeMatrixFlexibleDimensions"):
            shapes += map(_shape, self._listed("CooperativeMatrixFlexibleDimensionsPropertiesNV", 10))
        limits = Link(STRUCTURE_TYPES["PhysicalDeviceCooperativeMatrix2PropertiesNV"], 3)
        self._properties(limits.memory[0])
        return MatrixSupport(tuple(shapes), *limits.words[0:3])

    def _listed(self, structure: str, words: int) -> Iterator[list[int]]:
        """The members of each structure that vkGetPhysicalDevice<structure> gives. The package lacks the newer."""
        address = vk.lib.vkGetInstanceProcAddr(self.instance, f"vkGetPhysicalDevice{structure}".encode())
        query, count = vk.ffi.cast("int(*)(void*, uint32_t*, void*)", address), vk.ffi.new("uint32_t*")
        query(self.handle, count, vk.ffi.NULL)
        head, pointer = vk.ffi.sizeof("VkBaseOutStructure") // 4, vk.ffi.sizeof("void*") // 4
        stride = head + -(-words // pointer) * pointer
        found = vk.ffi.new("uint32_t[]", [STRUCTURE_TYPES[structure], *[0] * (stride - 1)] * count[0])
        query(self.handle, count, found)
        return (list(found[at + head : at + head + words]) for at in range(0, count[0] * stride, stride))


def _numbers(structure: Any) -> dict[str, int]:
    """Its whole numbers. Those of an array are `name[0]` and so on."""
    found: dict[str, int] = {}
    for name in {*dir(structure)} - {"sType", "pNext"}:
        value = getattr(structure, name)
        parts = {name: value} if isinstance(value, int | float) else {f"{name}[{i}]": v for i, v in enumerate(value)}
        found |= {key: number for key, number in parts.items() if isinstance(number, int)}
    return found


def _shape(words: Sequence[int]) -> MatrixShape:
    """A flexible shape has the members of a fixed one, and one more. Vulkan numbers scopes as SPIR-V does."""
    m, n, k, *types, saturating, scope = words[:9]
    a, b, c, result = (COMPONENT_TYPES.get(kind, "other") for kind in types)
    return MatrixShape(m, n, k, a, b, c, result, bool(saturating), scope, len(words) > 9, sum(words[9:]))


def _packed(version: str) -> int:
    return int(vk.VK_MAKE_VERSION(*map(int, version.split(".")), 0))


def _dotted(version: int) -> str:
    return f"{version >> 22}.{version >> 12 & 0x3FF}.{version & 0xFFF}"


def adapters() -> list[Adapter]:
    """The devices of Vulkan 1.1 or newer, hardware first. Empty where the loader finds no driver."""
    for version in reversed(VERSIONS[1:]):  # some drivers refuse a version that is newer than their own
        application = vk.VkApplicationInfo(pApplicationName="harness", apiVersion=_packed(version))
        try:
            instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
            handles = vk.vkEnumeratePhysicalDevices(instance)
        except (vk.VkErrorIncompatibleDriver, vk.VkErrorInitializationFailed):
            continue
        usable = (each for each in handles if vk.vkGetPhysicalDeviceProperties(each).apiVersion >= _packed("1.1"))
        found = [Adapter(instance, each, version) for each in usable]
        return sorted(found, key=lambda adapter: list(_KINDS.values()).index(adapter.kind))
    return []
