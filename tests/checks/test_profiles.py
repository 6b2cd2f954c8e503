"""The files that --profile takes, as users bring them."""

import json

import msgspec
import pytest

from harness.errors import InputError
from harness.suites.checks.profiles.builtin import builtin
from harness.suites.checks.profiles.load import load_profile
from harness.suites.checks.profiles.model import Memory
from harness.suites.checks.profiles.registry import registry
from harness.suites.checks.profiles.values import read_limits

GIB = 1 << 30
OLD = {
    "$schema": "https://schema.khronos.org/vulkan/devsim_1_0_0.json#",
    "VkPhysicalDeviceProperties": {
        "apiVersion": 1 << 22 | 2 << 12 | 131,
        "deviceType": 2,
        "deviceName": "Carte graphique à part",
        "limits": {"maxComputeWorkGroupSize": [1024, 1024, 64], "storageImageSampleCounts": 5, "timestampPeriod": 40},
    },
    "ArrayOfVkExtensionProperties": [{"extensionName": "VK_KHR_8bit_storage", "specVersion": 1}],
    "VkPhysicalDeviceMemoryProperties": {
        "memoryHeaps": [{"flags": 1, "size": 4 * GIB}, {"flags": 0, "size": 8 * GIB}, {"flags": 1, "size": GIB // 4}],
        "memoryTypes": [
            {"heapIndex": heap, "propertyFlags": flags} for heap, flags in ((1, 0), (0, 1), (1, 6), (2, 7))
        ],
    },
    "VkPhysicalDeviceFeatures": {"shaderInt64": 1, "shaderInt16": 0},
    "ArrayOfVkFormatProperties": [
        {"formatID": 98, "linearTilingFeatures": 1, "optimalTilingFeatures": 3, "bufferFeatures": 0}
    ],
}
DEVICE = {
    "extensions": {"VK_KHR_8bit_storage": 1},
    "features": {"VkPhysicalDeviceFeatures": {"shaderInt64": True, "shaderInt16": False}},
    "properties": {
        "VkPhysicalDeviceProperties": {
            "deviceName": "Carte graphique à part",
            "deviceType": "VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU",
            "limits": {
                "maxComputeWorkGroupSize": [1024, 1024, 64],
                "storageImageSampleCounts": ["VK_SAMPLE_COUNT_1_BIT", "VK_SAMPLE_COUNT_4_BIT"],
            },
        },
        "VkPhysicalDeviceVulkan11Properties": {"subgroupSize": 64},
    },
    "formats": {
        "VK_FORMAT_R32_UINT": {
            "VkFormatProperties": {
                "linearTilingFeatures": ["VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT"],
                "optimalTilingFeatures": ["VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT", "VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT"],
                "bufferFeatures": [],
            }
        }
    },
}
NEW = {
    "capabilities": {"device": DEVICE},
    "profiles": {"VP_card": {"api-version": "1.2.131", "capabilities": ["device"]}},
}
KHRONOS = {
    "capabilities": {
        "wide": {"properties": {"VkPhysicalDeviceProperties": {"limits": {"maxComputeWorkGroupInvocations": 256}}}},
        "half": {"features": {"VkPhysicalDeviceVulkan12Features": {"shaderFloat16": True}}},
        "long": {"features": {"VkPhysicalDeviceFeatures": {"shaderInt64": True}}},
    },
    "profiles": {
        "VP_first": {"api-version": "1.1.0", "capabilities": ["wide"]},
        "VP_second": {"api-version": "1.2.0", "capabilities": ["half", ["long", "wide"]], "profiles": ["VP_first"]},
    },
}
SAVED = [
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),  # as PowerShell redirects
    lambda text: f"WARNING: [Loader Message] Code 0 : {{x}}\n```json\n{text}\n```\nDone.\n".encode(),
]


def load(tmp_path, content, chosen=""):
    (path := tmp_path / "card.json").write_bytes(
        content if isinstance(content, bytes) else json.dumps(content).encode()
    )
    return load_profile(f"{path}{chosen}")


@pytest.mark.parametrize("save", SAVED)
def test_both_layouts_of_vulkaninfo_give_the_same_device(tmp_path, save):
    old, new = (load(tmp_path, save(json.dumps(each, indent="\t", ensure_ascii=False))) for each in (OLD, NEW))
    assert old.memory == Memory(separate=True, device_heap=4 * GIB, host_heap=8 * GIB, window=GIB // 4)
    assert new.memory == Memory(separate=True, window=GIB // 4)
    assert msgspec.structs.replace(old, memory=new.memory) == new
    assert (new.name, new.api_version, new.extensions) == ("card.json", (1, 2), ("VK_KHR_8bit_storage",))
    assert new.limits == {"maxComputeWorkGroupSize": (1024, 1024, 64), "storageImageSampleCounts": 5}
    assert new.formats == ((98, 1, 3, 0),)
    assert {"shaderInt64", "storageBuffer8BitAccess", "timelineSemaphore"} <= set(new.features)
    assert not {"shaderInt16", "shaderFloat16", "synchronization2"} & set(new.features)
    assert load(tmp_path, msgspec.json.encode(old)) == old


def test_a_khronos_profile_adds_to_what_vulkan_promises(tmp_path):
    profile = load(tmp_path, KHRONOS, "#VP_second")
    assert (profile.name, profile.api_version, profile.formats) == ("VP_second", (1, 2), None)
    assert (profile.limits["maxComputeWorkGroupInvocations"], profile.limits["maxPushConstantsSize"]) == (256, 128)
    assert {"shaderFloat16", "timelineSemaphore", "multiview"} <= set(profile.features)
    assert "shaderInt64" not in profile.features


def with_limits(**limits):
    return OLD | {"VkPhysicalDeviceProperties": OLD["VkPhysicalDeviceProperties"] | {"limits": limits}}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty\n  hint: `vulkaninfo --json` writes the file"),
        (b"==========\nVULKANINFO\n==========\n", "holds no JSON object"),
        (json.dumps(OLD, indent=1).encode()[:400], "seems to be cut off"),
        ({"name": "x"}, "describes no Vulkan device"),
        (KHRONOS, "has 2 profiles\n  hint: name one as card.json#NAME: VP_first, VP_second"),
        (
            KHRONOS | {"profiles": {"VP_second": KHRONOS["profiles"]["VP_second"]}},
            "builds on VP_first, which is not in",
        ),
        (NEW | {"capabilities": {"device": {"features": []}}}, r"Expected `object`, got `array`"),
        (with_limits(), "gives none of the device's limits"),
        (with_limits(maxPushConstantsSize=-1), "maxPushConstantsSize cannot be -1"),
        (with_limits(maxPushConstantsSize="many"), "maxPushConstantsSize cannot be 'many'"),
        (with_limits(maxComputeWorkGroupSize=128), "must be a list of 3 numbers"),
        (with_limits(minStorageBufferOffsetAlignment=48), "must be a power of two"),
        ({"profile_format": 2}, "has profile_format 2"),
        ({"profile_format": 1, "name": "x", "api_version": [1, 1], "limits": {"maxFun": 1}}, "maxFun is no limit"),
        (
            {"profile_format": 1, "name": "x", "api_version": [1, 1], "features": ["shaderInt46"]},
            "shaderInt46 is no feature",
        ),
        ({"profile_format": 1, "name": "x", "api_version": [1, 1], "memory": {"window": -1}}, "memory.window"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, words):
    with pytest.raises(InputError, match=r"card\.json") as refusal:
        load(tmp_path, content)
    assert words in str(refusal.value)


def test_the_named_profiles_use_vulkans_own_names():
    for profile in builtin().values():
        assert read_limits(profile.limits) == profile.limits
        assert set(profile.features or ()) <= {each.name for each in registry().features}
