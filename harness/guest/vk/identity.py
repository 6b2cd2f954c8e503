"""Says what each visible device is, and answers `Describe`."""

import os

from ..protocol.devices import Describe, Described
from ..protocol.wire import emit, serve
from .adapter import NOTABLE_LIMITS, adapters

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


def describe(_: Describe) -> None:
    for adapter in adapters():
        emit(
            Described(
                name=os.environ.get("HARNESS_DRIVER") or adapter.driver,
                device=adapter.name,
                kind=adapter.kind,
                version=adapter.version,
                api_version=adapter.api_version,
                subgroup_size=adapter.subgroup_size,
                limits={
                    key: n for name in NOTABLE_LIMITS for key, n in adapter.limits.items() if key.split("[")[0] == name
                },
                features={name: adapter.features.has(name) for name in NOTABLE_FEATURES},
                matrix_shapes=tuple(sorted({str(shape) for shape in adapter.matrices.plain_shapes})),
            )
        )


if __name__ == "__main__":
    serve(Describe, describe)
