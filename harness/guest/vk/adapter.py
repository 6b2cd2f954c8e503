"""The visible physical devices, and what each says of itself."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import vulkan as vk

from .features import FeatureChain, field_names

_KINDS = {2: "discrete", 1: "integrated", 3: "virtual", 0: "other", 4: "cpu"}  # the most wanted first
_SUBGROUP_OPERATIONS = ("Basic", "Vote", "Arithmetic", "Ballot", "Shuffle", "ShuffleRelative", "Clustered", "Quad")
_COMPONENTS = {
    **dict(enumerate(("float16", "float32", "float64", "int8", "int16", "int32", "int64"))),
    **dict(enumerate(("uint8", "uint16", "uint32", "uint64"), 7)),
    1000141000: "bfloat16",
    1000491002: "float8_e4m3",
    1000491003: "float8_e5m2",
}
_LIMITS = (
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


@dataclass(frozen=True)
class MatrixShape:
    """A product of cooperative matrices that a subgroup can compute: m by k times k by n, added to m by n."""

    m: int
    n: int
    k: int
    a: str
    b: str
    c: str
    result: str

    def offers(self, dtype: str, rows: int, columns: int, use: int) -> bool:
        uses = [((self.a,), self.m, self.k), ((self.b,), self.k, self.n), ((self.c, self.result), self.m, self.n)]
        types, *size = uses[use]
        # In SPIR-V the sign belongs to the multiplication, not to the type.
        return size == [rows, columns] and dtype.removeprefix("u") in [name.removeprefix("u") for name in types]

    def __str__(self) -> str:
        return f"{self.m}x{self.n}x{self.k} {self.a} to {self.result}"


class Adapter:
    def __init__(self, instance: Any, handle: Any) -> None:
        self.instance, self.handle = instance, handle
        basic = vk.vkGetPhysicalDeviceProperties(handle)
        self.name: str = basic.deviceName
        self.kind = _KINDS.get(basic.deviceType, "other")
        self.api_version = _dotted(basic.apiVersion)
        self.api = min((basic.apiVersion >> 22 & 0x7F, basic.apiVersion >> 12 & 0x3FF), (1, 3))
        self.extensions = {each.extensionName for each in vk.vkEnumerateDeviceExtensionProperties(handle, None)}
        self.limits: dict[str, int] = {}
        for name in _LIMITS:
            value = getattr(basic.limits, name)
            self.limits |= {name: value} if isinstance(value, int) else {f"{name}[{i}]": value[i] for i in range(3)}
        self.chain = FeatureChain(handle, self.api, self.extensions)

        subgroup = self._properties("VkPhysicalDeviceSubgroupProperties")
        self.subgroup_size: int = subgroup.subgroupSize
        self.features = self.chain.supported | {
            f"subgroup{name}"
            for bit, name in enumerate(_SUBGROUP_OPERATIONS)
            if subgroup.supportedOperations >> bit & 1
        }
        self.driver, self.version = "", _dotted(basic.driverVersion)
        if self.api >= (1, 2):
            structure = "VkPhysicalDeviceVulkan12Properties"
            newer = self._properties(structure)
            self.driver = vk.ffi.string(newer.driverName).decode(errors="replace")
            self.version = vk.ffi.string(newer.driverInfo).decode(errors="replace") or self.version
            self.features |= {name for name in field_names(structure) if "Float" in name and getattr(newer, name)}

    def _properties(self, structure: str) -> Any:
        found = getattr(vk, structure)()
        outer = vk.VkPhysicalDeviceProperties2(pNext=found)
        vk.lib.vkGetPhysicalDeviceProperties2(self.handle, vk.ffi.addressof(outer))
        return found

    def has(self, name: str) -> bool:
        """Whether it has the feature or the extension."""
        return name in self.features or name in self.extensions

    @cached_property
    def matrix_shapes(self) -> tuple[MatrixShape, ...]:
        if not self.has("cooperativeMatrix"):
            return ()
        name = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"
        # The package's own wrapper leaves sType unset.
        query = vk.ffi.cast(f"PFN_{name}", vk.lib.vkGetInstanceProcAddr(self.instance, name.encode()))
        count = vk.ffi.new("uint32_t*")
        query(self.handle, count, vk.ffi.NULL)
        blank = {"sType": vk.VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR}
        found = vk.ffi.new("VkCooperativeMatrixPropertiesKHR[]", [blank] * count[0])
        query(self.handle, count, found)
        return tuple(
            MatrixShape(
                each.MSize,
                each.NSize,
                each.KSize,
                *(_COMPONENTS.get(kind, "other") for kind in (each.AType, each.BType, each.CType, each.ResultType)),
            )
            for each in found
            if each.scope == vk.VK_SCOPE_SUBGROUP_KHR and not each.saturatingAccumulation
        )


def _dotted(version: int) -> str:
    return f"{version >> 22}.{version >> 12 & 0x3FF}.{version & 0xFFF}"


def adapters() -> list[Adapter]:
    """The devices of Vulkan 1.1 or newer, hardware first. Empty where the loader finds no driver."""
    application = vk.VkApplicationInfo(pApplicationName="harness", apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
    try:
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        handles = vk.vkEnumeratePhysicalDevices(instance)
    except (vk.VkErrorIncompatibleDriver, vk.VkErrorInitializationFailed):
        return []
    oldest = vk.VK_MAKE_VERSION(1, 1, 0)
    found = [Adapter(instance, each) for each in handles if vk.vkGetPhysicalDeviceProperties(each).apiVersion >= oldest]
    return sorted(found, key=lambda adapter: list(_KINDS.values()).index(adapter.kind))
