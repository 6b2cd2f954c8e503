"""`python3 -m guest.vk.identity` prints the visible devices as one line of JSON: a list, hardware first."""

import json
import os

from .adapter import Adapter, adapters

# What tells drivers apart for compute work; a device lists well over a hundred more.
NOTABLE_FEATURES = (
    "shaderFloat16",
    "shaderFloat64",
    "shaderInt8",
    "shaderInt16",
    "shaderInt64",
    "storageBuffer8BitAccess",
    "storageBuffer16BitAccess",
    "shaderIntegerDotProduct",
    "cooperativeMatrix",
    "shaderBFloat16Type",
    "shaderFloat8",
    "shaderBufferFloat32AtomicAdd",
    "shaderBufferInt64Atomics",
    "subgroupArithmetic",
    "subgroupBallot",
    "subgroupShuffle",
    "subgroupClustered",
    "scalarBlockLayout",
    "bufferDeviceAddress",
    "vulkanMemoryModel",
)


def identity(adapter: Adapter) -> dict[str, object]:
    """The keys of a run record's driver."""
    return {
        "name": os.environ.get("HARNESS_DRIVER") or adapter.driver,
        "device": adapter.name,
        "version": adapter.version,
        "api_version": adapter.api_version,
        "subgroup_size": adapter.subgroup_size,
        "features": [name for name in NOTABLE_FEATURES if adapter.has(name)],
    }


if __name__ == "__main__":
    print(json.dumps([identity(adapter) for adapter in adapters()]))
