"""Whether a device can take a module. A driver may crash on one that it cannot, so this is checked first.

`Unsupported` is only for what the device itself says that it lacks. What the tables cannot explain is a `BadModule`.
"""

import math
from collections.abc import Mapping

from ..module.binary import Requirements
from ..module.errors import BadModule
from ..module.interface import Interface
from ..module.tables.grammar import Capability
from ..module.tables.registry import CAPABILITIES, SPIRV_EXTENSIONS
from .errors import Unsupported
from .features import Features, Way, read_ways, ways_to

_NEWEST_KNOWN = (1, 6)
_SPIRV_VERSIONS = {(1, 4): "1.2 VK_KHR_spirv_1_4", (1, 5): "1.2", (1, 6): "1.3"}  # Vulkan 1.1 has the older ones
_NAMES = {int(each): each.name for each in Capability}
_UNKNOWN = "which is not in the harness's copy of Vulkan's registry: Vulkan does not allow it, or the harness is older"


def needed_extensions(features: Features, interface: Interface) -> frozenset[str]:
    """Those that a device must be made with to take the module."""
    wanted = interface.requirements
    capabilities, extensions = _known(wanted)
    version = {"SPIR-V {}.{}".format(*wanted.version): read_ways(_SPIRV_VERSIONS.get(wanted.version, "1.0"))}
    if interface.local_size_by_id:
        extensions["LocalSizeId"] = ways_to("maintenance4")
    if interface.matrices and wanted.version < (1, 6):
        extensions["full subgroups for cooperative matrices"] = ways_to("computeFullSubgroups")
    chosen: list[Way | None] = []
    # A capability's extension is mostly lacking with it, and to name both would say nothing more.
    for needs in (version, capabilities, extensions):
        found = {name: features.find(ways) for name, ways in needs.items()}
        if lacking := [f"{name} ({needs[name][0]})" for name, way in found.items() if way is None]:
            raise Unsupported("the driver lacks " + ", ".join(lacking))
        chosen += found.values()
    if interface.matrices:  # a matrix of another scope or size needs these, and the module need not say so
        chosen += (features.find(ways_to(f"cooperativeMatrix{n}")) for n in ("WorkgroupScope", "FlexibleDimensions"))
    return features.extensions_for(filter(None, chosen))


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


def check_limits(limits: Mapping[str, int], interface: Interface) -> None:
    descriptors = {(each.set, each.binding): each for each in interface.bindings}.values()
    wanted = {
        "maxComputeWorkGroupInvocations": math.prod(interface.local_size),
        **{f"maxComputeWorkGroupSize[{axis}]": size for axis, size in enumerate(interface.local_size)},
        "maxComputeSharedMemorySize": interface.shared_bytes,
        "maxPushConstantsSize": interface.push.size,
        "maxBoundDescriptorSets": max((each.set + 1 for each in descriptors), default=0),
        "maxPerStageDescriptorStorageBuffers": sum(d.count for d in descriptors if d.descriptor == "STORAGE_BUFFER"),
        "maxPerStageDescriptorUniformBuffers": sum(d.count for d in descriptors if d.descriptor == "UNIFORM_BUFFER"),
    }
    for name, value in wanted.items():
        if value > limits[name]:
            raise Unsupported(f"the driver lacks a {name} of {value}; it has {limits[name]}")
