"""Whether a device can take a module. A driver may crash on one that it cannot, so this is checked first."""

import math

from .adapter import Adapter
from .errors import Unsupported
from .reflect import Interface

# SPIR-V's number -> its name, then the features or extensions of which a device needs one.
CAPABILITIES: dict[int, tuple[str, ...]] = {
    0: ("Matrix",),
    1: ("Shader",),
    9: ("Float16", "shaderFloat16"),
    10: ("Float64", "shaderFloat64"),
    11: ("Int64", "shaderInt64"),
    12: ("Int64Atomics", "shaderBufferInt64Atomics", "shaderSharedInt64Atomics"),
    22: ("Int16", "shaderInt16"),
    25: ("ImageGatherExtended", "shaderImageGatherExtended"),
    27: ("StorageImageMultisample", "shaderStorageImageMultisample"),
    28: ("UniformBufferArrayDynamicIndexing", "shaderUniformBufferArrayDynamicIndexing"),
    29: ("SampledImageArrayDynamicIndexing", "shaderSampledImageArrayDynamicIndexing"),
    30: ("StorageBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing"),
    31: ("StorageImageArrayDynamicIndexing", "shaderStorageImageArrayDynamicIndexing"),
    34: ("ImageCubeArray", "imageCubeArray"),
    39: ("Int8", "shaderInt8"),
    41: ("SparseResidency", "shaderResourceResidency"),
    42: ("MinLod", "shaderResourceMinLod"),
    43: ("Sampled1D",),
    44: ("Image1D",),
    45: ("SampledCubeArray", "imageCubeArray"),
    46: ("SampledBuffer",),
    47: ("ImageBuffer",),
    48: ("ImageMSArray", "shaderStorageImageMultisample"),
    49: ("StorageImageExtendedFormats",),
    50: ("ImageQuery",),
    51: ("DerivativeControl",),
    55: ("StorageImageReadWithoutFormat", "shaderStorageImageReadWithoutFormat", "VK_KHR_format_feature_flags2"),
    56: ("StorageImageWriteWithoutFormat", "shaderStorageImageWriteWithoutFormat", "VK_KHR_format_feature_flags2"),
    61: ("GroupNonUniform", "subgroupBasic"),
    62: ("GroupNonUniformVote", "subgroupVote"),
    63: ("GroupNonUniformArithmetic", "subgroupArithmetic"),
    64: ("GroupNonUniformBallot", "subgroupBallot"),
    65: ("GroupNonUniformShuffle", "subgroupShuffle"),
    66: ("GroupNonUniformShuffleRelative", "subgroupShuffleRelative"),
    67: ("GroupNonUniformClustered", "subgroupClustered"),
    68: ("GroupNonUniformQuad", "subgroupQuad"),
    4212: ("Float8EXT", "shaderFloat8"),
    4213: ("Float8CooperativeMatrixEXT", "shaderFloat8CooperativeMatrix"),
    4423: ("SubgroupBallotKHR", "VK_EXT_shader_subgroup_ballot"),
    4428: ("WorkgroupMemoryExplicitLayoutKHR", "workgroupMemoryExplicitLayout"),
    4429: ("WorkgroupMemoryExplicitLayout8BitAccessKHR", "workgroupMemoryExplicitLayout8BitAccess"),
    4430: ("WorkgroupMemoryExplicitLayout16BitAccessKHR", "workgroupMemoryExplicitLayout16BitAccess"),
    4431: ("SubgroupVoteKHR", "VK_EXT_shader_subgroup_vote"),
    4433: ("StorageBuffer16BitAccess", "storageBuffer16BitAccess"),
    4434: ("UniformAndStorageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess"),
    4435: ("StoragePushConstant16", "storagePushConstant16"),
    4436: ("StorageInputOutput16", "storageInputOutput16"),
    4437: ("DeviceGroup",),
    4441: ("VariablePointersStorageBuffer", "variablePointersStorageBuffer"),
    4442: ("VariablePointers", "variablePointers"),
    4448: ("StorageBuffer8BitAccess", "storageBuffer8BitAccess"),
    4449: ("UniformAndStorageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess"),
    4450: ("StoragePushConstant8", "storagePushConstant8"),
    **{
        4464 + index: (name, *(f"shader{name}Float{width}" for width in (16, 32, 64)))
        for index, name in enumerate(
            ("DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve", "RoundingModeRTE", "RoundingModeRTZ")
        )
    },
    5055: ("ShaderClockKHR", "shaderSubgroupClock", "shaderDeviceClock"),
    5116: ("BFloat16TypeKHR", "shaderBFloat16Type"),
    5117: ("BFloat16DotProductKHR", "shaderBFloat16DotProduct"),
    5118: ("BFloat16CooperativeMatrixKHR", "shaderBFloat16CooperativeMatrix"),
    5301: ("ShaderNonUniform", "descriptorIndexing"),
    5302: ("RuntimeDescriptorArray", "runtimeDescriptorArray"),
    5306: ("UniformBufferArrayNonUniformIndexing", "shaderUniformBufferArrayNonUniformIndexing"),
    5307: ("SampledImageArrayNonUniformIndexing", "shaderSampledImageArrayNonUniformIndexing"),
    5308: ("StorageBufferArrayNonUniformIndexing", "shaderStorageBufferArrayNonUniformIndexing"),
    5309: ("StorageImageArrayNonUniformIndexing", "shaderStorageImageArrayNonUniformIndexing"),
    5345: ("VulkanMemoryModel", "vulkanMemoryModel"),
    5346: ("VulkanMemoryModelDeviceScope", "vulkanMemoryModelDeviceScope"),
    5347: ("PhysicalStorageBufferAddresses", "bufferDeviceAddress"),
    5357: ("CooperativeMatrixNV", "cooperativeMatrixNV"),
    5430: ("CooperativeMatrixReductionsNV", "cooperativeMatrixReductions"),
    5431: ("CooperativeMatrixConversionsNV", "cooperativeMatrixConversions"),
    5432: ("CooperativeMatrixPerElementOperationsNV", "cooperativeMatrixPerElementOperations"),
    5433: ("CooperativeMatrixTensorAddressingNV", "cooperativeMatrixTensorAddressing"),
    5434: ("CooperativeMatrixBlockLoadsNV", "cooperativeMatrixBlockLoads"),
    5439: ("TensorAddressingNV", "cooperativeMatrixTensorAddressing"),
    5612: ("AtomicFloat32MinMaxEXT", "shaderBufferFloat32AtomicMinMax", "shaderSharedFloat32AtomicMinMax"),
    5613: ("AtomicFloat64MinMaxEXT", "shaderBufferFloat64AtomicMinMax", "shaderSharedFloat64AtomicMinMax"),
    5616: ("AtomicFloat16MinMaxEXT", "shaderBufferFloat16AtomicMinMax", "shaderSharedFloat16AtomicMinMax"),
    5629: ("ExpectAssumeKHR", "shaderExpectAssume"),
    6016: ("DotProductInputAll", "shaderIntegerDotProduct"),
    6017: ("DotProductInput4x8Bit", "shaderIntegerDotProduct"),
    6018: ("DotProductInput4x8BitPacked", "shaderIntegerDotProduct"),
    6019: ("DotProduct", "shaderIntegerDotProduct"),
    6022: ("CooperativeMatrixKHR", "cooperativeMatrix"),
    6024: ("ReplicatedCompositesEXT", "shaderReplicatedComposites"),
    6026: ("GroupNonUniformRotateKHR", "shaderSubgroupRotate"),
    6029: ("FloatControls2", "shaderFloatControls2"),
    6033: ("AtomicFloat32AddEXT", "shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"),
    6034: ("AtomicFloat64AddEXT", "shaderBufferFloat64AtomicAdd", "shaderSharedFloat64AtomicAdd"),
    6095: ("AtomicFloat16AddEXT", "shaderBufferFloat16AtomicAdd", "shaderSharedFloat16AtomicAdd"),
}
NUMBERS = {row[0]: number for number, row in CAPABILITIES.items()}

# SPIR-V extensions that change a module's meaning without declaring a capability.
_EXTENSIONS = {
    "SPV_KHR_subgroup_uniform_control_flow": "shaderSubgroupUniformControlFlow",
    "SPV_KHR_maximal_reconvergence": "shaderMaximalReconvergence",
}
_NEWEST_SPIRV = {(1, 1): (1, 3), (1, 2): (1, 5)}


def check_capabilities(adapter: Adapter, interface: Interface) -> None:
    if interface.version > _NEWEST_SPIRV.get(adapter.api, (1, 6)):
        raise Unsupported("the driver lacks SPIR-V {}.{}".format(*interface.version))
    if unknown := [number for number in interface.capabilities if number not in CAPABILITIES]:
        raise Unsupported(f"the harness cannot enable SPIR-V capability number {unknown[0]}")
    rows = [CAPABILITIES[number] for number in sorted(set(interface.capabilities))]
    rows += [(name, _EXTENSIONS[name]) for name in interface.extensions if name in _EXTENSIONS]
    lacking = [f"{name} ({needs[0]})" for name, *needs in rows if needs and not any(map(adapter.has, needs))]
    if lacking:
        raise Unsupported("the driver lacks " + ", ".join(lacking))


def check(adapter: Adapter, interface: Interface) -> None:
    """Raise Unsupported, naming the capability or the limit, unless the device can take the module."""
    check_capabilities(adapter, interface)
    limits = adapter.limits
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
    for dtype, rows, columns, use in interface.matrices:
        if rows and columns and not any(shape.offers(dtype, rows, columns, use) for shape in adapter.matrix_shapes):
            raise Unsupported(f"the driver lacks CooperativeMatrixKHR of {rows}x{columns} {dtype}")
