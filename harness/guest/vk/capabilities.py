"""Whether a device can take a module. A driver may crash on one that it cannot, so this is checked first.

`Unsupported` is only for what the device itself says that it lacks. What the tables cannot explain is a `BadModule`.
"""

import math
from collections.abc import Mapping

from ..limits.locations import locations_needed
from ..module.binary import Requirements
from ..module.errors import BadModule
from ..module.interface import Interface
from ..module.linkage import Linkage
from ..module.tables.grammar import Capability, Decoration, ExecutionMode, ExecutionModel, StorageClass
from ..module.tables.registry import CAPABILITIES, SPIRV_EXTENSIONS
from .errors import Unsupported
from .features import Features, Way, read_ways, ways_to

_NEWEST_KNOWN = (1, 6)
_SPIRV_VERSIONS = {(1, 4): "1.2 VK_KHR_spirv_1_4", (1, 5): "1.2", (1, 6): "1.3"}  # Vulkan 1.1 has the older ones
_NAMES = {int(each): each.name for each in Capability}
# The one capability stands for both stages.
_STAGE_FEATURES = {"task": "VK_EXT_mesh_shader:taskShader", "mesh": "VK_EXT_mesh_shader:meshShader"}
_DESCRIPTORS = {
    "StorageBuffers": ("STORAGE_BUFFER",),
    "UniformBuffers": ("UNIFORM_BUFFER",),
    "Samplers": ("SAMPLER", "COMBINED_IMAGE_SAMPLER"),
    "SampledImages": ("SAMPLED_IMAGE", "COMBINED_IMAGE_SAMPLER", "UNIFORM_TEXEL_BUFFER"),
    "StorageImages": ("STORAGE_IMAGE", "STORAGE_TEXEL_BUFFER"),
    "InputAttachments": ("INPUT_ATTACHMENT",),
    "AccelerationStructures": ("ACCELERATION_STRUCTURE_KHR",),
}
# How the names of some capabilities begin, and the property that says which stages have them.
_IN_SOME_STAGES = {
    "GroupNonUniform": "subgroupSupportedStages",
    "CooperativeMatrixKHR": "cooperativeMatrixSupportedStages",
}
# Each execution model's VkShaderStageFlagBits.
STAGE_BIT: dict[int, int] = {
    ExecutionModel[name]: 1 << bit
    for bit, names in enumerate(
        (
            *("Vertex", "TessellationControl", "TessellationEvaluation", "Geometry", "Fragment", "GLCompute"),
            *("TaskEXT TaskNV", "MeshEXT MeshNV"),
            *("RayGenerationKHR", "AnyHitKHR", "ClosestHitKHR", "MissKHR", "IntersectionKHR", "CallableKHR"),
        )
    )
    for name in names.split()
}
_UNKNOWN = "which is not in the harness's copy of Vulkan's registry: Vulkan does not allow it, or the harness is older"


def needed_extensions(features: Features, interface: Interface) -> frozenset[str]:
    """Those that a device must be made with to take the module."""
    chosen: list[Way | None] = []
    # A capability's extension is mostly lacking with it, and to name both would say nothing more.
    for needs in ways_needed(interface):
        found = {name: features.find(ways) for name, ways in needs.items()}
        if lacking := [f"{name} ({needs[name][0]})" for name, way in found.items() if way is None]:
            raise Unsupported("the driver lacks " + ", ".join(lacking))
        chosen += found.values()
    if interface.matrices:  # a matrix of another scope or size needs these, and the module need not say so
        chosen += (features.find(ways_to(f"cooperativeMatrix{n}")) for n in ("WorkgroupScope", "FlexibleDimensions"))
    return features.extensions_for(filter(None, chosen))


def ways_needed(interface: Interface) -> tuple[dict[str, list[Way]], ...]:
    """For the module's version, for its capabilities and for the rest: each need, with the ways that meet it."""
    wanted = interface.requirements
    capabilities, extensions = _known(wanted)
    version = {"SPIR-V {}.{}".format(*wanted.version): read_ways(_SPIRV_VERSIONS.get(wanted.version, "1.0"))}
    if interface.local_size_by_id:
        extensions["LocalSizeId"] = ways_to("maintenance4")
    if interface.matrices and wanted.version < (1, 6):
        extensions["full subgroups for cooperative matrices"] = ways_to("computeFullSubgroups")
    if interface.stage in _STAGE_FEATURES and Capability.MeshShadingNV not in wanted.capabilities:
        extensions[f"{interface.stage} shaders"] = read_ways(_STAGE_FEATURES[interface.stage])
    return version, capabilities, extensions


def _known(wanted: Requirements) -> tuple[dict[str, list[Way]], dict[str, list[Way]]]:
    if wanted.version > _NEWEST_KNOWN:
        raise BadModule("it is SPIR-V {}.{}, {}".format(*wanted.version, _UNKNOWN))
    for number in wanted.capabilities:
        if number not in CAPABILITIES:
            raise BadModule(f"it declares the capability {_NAMES.get(number, f'number {number}')}, {_UNKNOWN}")
    for name in wanted.extensions:
        if name not in SPIRV_EXTENSIONS:
            raise BadModule(f"it declares the extension {name}, {_UNKNOWN}")
    return (
        {_NAMES[number]: read_ways(CAPABILITIES[number]) for number in wanted.capabilities},
        {name: read_ways(SPIRV_EXTENSIONS[name]) for name in wanted.extensions},
    )


def limits_needed(interface: Interface) -> dict[str, int]:
    descriptors = {(each.set, each.binding): each for each in interface.bindings}.values()
    wanted = {
        **_of_the_stage(interface),
        "maxPushConstantsSize": interface.push.size,
        "maxBoundDescriptorSets": max((each.set + 1 for each in descriptors), default=0),
    }
    for name, kinds in _DESCRIPTORS.items():
        wanted[f"maxPerStageDescriptor{name}"] = sum(each.count for each in descriptors if each.descriptor in kinds)
    return wanted


def check_limits(limits: Mapping[str, int], interface: Interface) -> None:
    _demand(limits, limits_needed(interface))
    declared = {_NAMES.get(number, "") for number in interface.requirements.capabilities}
    for name, mask in _IN_SOME_STAGES.items():
        if any(each.startswith(name) for each in declared) and not limits.get(mask, 0) & STAGE_BIT[interface.model]:
            raise Unsupported(f"the driver lacks {name} in {interface.stage} shaders ({mask})")
    everywhere = "subgroupQuadOperationsInAllStages"
    if "GroupNonUniformQuad" in declared and interface.stage not in ("fragment", "compute") and not limits[everywhere]:
        raise Unsupported(f"the driver lacks GroupNonUniformQuad in {interface.stage} shaders ({everywhere})")


def _of_the_stage(interface: Interface) -> dict[str, int]:
    def mode(which: int) -> int:
        return interface.modes.get(which, (0,))[0]

    vertices, name = mode(ExecutionMode.OutputVertices), interface.stage.title()
    if interface.stage == "geometry":
        return {"maxGeometryOutputVertices": vertices, "maxGeometryShaderInvocations": mode(ExecutionMode.Invocations)}
    if interface.stage not in ("compute", "task", "mesh"):
        return {"maxTessellationPatchSize": vertices}
    return {
        f"max{name}WorkGroupInvocations": math.prod(interface.local_size),
        **{f"max{name}WorkGroupSize[{axis}]": size for axis, size in enumerate(interface.local_size)},
        f"max{name}SharedMemorySize": interface.shared_bytes,
        "maxMeshOutputVertices": vertices,
        "maxMeshOutputPrimitives": mode(ExecutionMode.OutputPrimitivesEXT),
    }


def check_passed(limits: Mapping[str, int], stage: str, linkage: Linkage) -> None:
    """The limits on what goes from one stage to another."""
    wanted = {
        "maxTaskPayloadSize": sum(each.size for each in linkage[StorageClass.TaskPayloadWorkgroupEXT]),
        "maxRayHitAttributeSize": sum(each.size for each in linkage[StorageClass.HitAttributeKHR]),
    }
    wanted |= {name: amount for _, name, amount in locations_needed(stage, linkage)}
    if stage == "fragment" and any(each.mark(Decoration.Index) for each in linkage[StorageClass.Output]):
        wanted["maxFragmentDualSrcAttachments"] = wanted["maxFragmentOutputAttachments"]
    _demand(limits, wanted)


def _demand(limits: Mapping[str, int], wanted: Mapping[str, int]) -> None:
    for name, value in wanted.items():
        if value > limits.get(name, 0):  # the limits of an extension are there only with it
            raise Unsupported(f"the driver lacks a {name} of {value}; it has {limits.get(name, 0)}")
