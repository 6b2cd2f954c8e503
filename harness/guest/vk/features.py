"""The feature structures that matter to compute shaders, as one chain that is first queried and then enabled."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import vulkan as vk


@dataclass(frozen=True)
class Group:
    """A structure of booleans. It is described here by number where it is newer than the `vulkan` package."""

    structure: str | int
    extension: str = ""
    since: tuple[int, int] = (1, 1)
    until: tuple[int, int] = (99, 0)  # from here on another group holds the same features
    names: tuple[str, ...] = ()


GROUPS = (
    Group("Vulkan11Features", since=(1, 2)),
    Group("Vulkan12Features", since=(1, 2)),
    Group("Vulkan13Features", since=(1, 3)),
    Group("16BitStorageFeatures", until=(1, 2)),
    Group("VariablePointersFeatures", until=(1, 2)),
    Group("8BitStorageFeatures", "VK_KHR_8bit_storage", until=(1, 2)),
    Group("ShaderFloat16Int8Features", "VK_KHR_shader_float16_int8", until=(1, 2)),
    Group("ShaderIntegerDotProductFeatures", "VK_KHR_shader_integer_dot_product", until=(1, 3)),
    Group("CooperativeMatrixFeaturesKHR", "VK_KHR_cooperative_matrix"),
    Group("CooperativeMatrixFeaturesNV", "VK_NV_cooperative_matrix", names=("cooperativeMatrixNV", "")),
    Group("ShaderAtomicFloatFeaturesEXT", "VK_EXT_shader_atomic_float"),
    Group("ShaderAtomicFloat2FeaturesEXT", "VK_EXT_shader_atomic_float2"),
    Group("ShaderClockFeaturesKHR", "VK_KHR_shader_clock"),
    Group("ShaderSubgroupUniformControlFlowFeaturesKHR", "VK_KHR_shader_subgroup_uniform_control_flow"),
    Group("WorkgroupMemoryExplicitLayoutFeaturesKHR", "VK_KHR_workgroup_memory_explicit_layout"),
    Group(
        1000141000,
        "VK_KHR_shader_bfloat16",
        names=("shaderBFloat16Type", "shaderBFloat16DotProduct", "shaderBFloat16CooperativeMatrix"),
    ),
    Group(1000416000, "VK_KHR_shader_subgroup_rotate", names=("shaderSubgroupRotate", "shaderSubgroupRotateClustered")),
    Group(1000434000, "VK_KHR_shader_maximal_reconvergence", names=("shaderMaximalReconvergence",)),
    Group(1000528000, "VK_KHR_shader_float_controls2", names=("shaderFloatControls2",)),
    Group(1000544000, "VK_KHR_shader_expect_assume", names=("shaderExpectAssume",)),
    Group(1000564000, "VK_EXT_shader_replicated_composites", names=("shaderReplicatedComposites",)),
    Group(1000567000, "VK_EXT_shader_float8", names=("shaderFloat8", "shaderFloat8CooperativeMatrix")),
    Group(
        1000593000,
        "VK_NV_cooperative_matrix2",
        names=tuple(
            f"cooperativeMatrix{name}"
            for name in (
                "WorkgroupScope",
                "FlexibleDimensions",
                "Reductions",
                "Conversions",
                "PerElementOperations",
                "TensorAddressing",
                "BlockLoads",
            )
        ),
    ),
)
PLAIN_EXTENSIONS = (
    "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",
    "VK_KHR_format_feature_flags2",
    "VK_KHR_portability_subset",
    "VK_KHR_shader_non_semantic_info",
)
# Robust access would hide a write out of bounds; the others change how memory has to be set up.
_LEFT_OFF = ("robust", "Robust", "protectedMemory", "CaptureReplay", "MultiDevice")


def field_names(structure: str) -> tuple[str, ...]:
    return tuple(name for name, _ in vk.ffi.typeof(structure).fields if name not in ("sType", "pNext"))


class FeatureChain:
    def __init__(self, handle: Any, api: tuple[int, int], extensions: Collection[str]) -> None:
        groups = [g for g in GROUPS if g.since <= api < g.until and (not g.extension or g.extension in extensions)]
        self.extensions = [group.extension for group in groups if group.extension]
        self.extensions += [name for name in PLAIN_EXTENSIONS if name in extensions]
        self._links: list[tuple[Any, Any, tuple[str, ...]]] = []
        self.head = vk.ffi.NULL
        for group in groups:
            if isinstance(group.structure, int):
                self._link(group.structure, group.names)
            else:
                name = f"VkPhysicalDevice{group.structure}"
                self._link(getattr(vk, name)().sType, group.names or field_names(name))
        self._link(vk.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, field_names("VkPhysicalDeviceFeatures"))
        vk.lib.vkGetPhysicalDeviceFeatures2(handle, vk.ffi.cast("VkPhysicalDeviceFeatures2*", self.head))
        self.supported = {n for _, flags, names in self._links for index, n in enumerate(names) if n and flags[index]}
        for _, flags, names in self._links:
            for index, name in enumerate(names):
                flags[index] = flags[index] and bool(name) and not any(word in name for word in _LEFT_OFF)

    def _link(self, structure_type: int, names: tuple[str, ...]) -> None:
        memory = vk.ffi.new("VkBaseOutStructure[]", 2 + len(names) // 2)
        vk.ffi.cast("uint32_t*", memory)[0] = structure_type
        memory[0].pNext = self.head
        self.head = memory
        self._links.append((memory, vk.ffi.cast("VkBool32*", memory + 1), names))
