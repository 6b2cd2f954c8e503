"""The check `limits` on a real driver. The corpus has its everyday bugs, under the profile `minimum`."""

import json
from pathlib import Path

import msgspec

from harness.suites.checks.profiles.load import load_profile
from harness.suites.checks.profiles.model import Memory
from harness.suites.checks.profiles.registry import registry
from tests.support.tree import TOOLS, TOP

SHADER = """#version 450
layout(local_size_x{group}) in;
layout(constant_id = 3) const uint SIZE = 1;
layout(binding = 0) buffer Y {{ uint y[]; }};
shared uint small[4]; // unlike the shared tile
{tile}
void main()
{{
    small[0] = y[0];
    tile[y[1]] = y[2];
    y[3] = tile[y[4]] + small[y[5]];
}}
"""
R16_UINT = 74
TILE = "shared uint tile[2 * SIZE - 4];"
SUPPORT = TOP / "corpus/recipes/bugs/support/src"
FILES = {
    "src/declared.comp": SHADER.format(group=" = 1", tile=TILE),
    "src/ambiguous.comp": SHADER.format(group=" = 2", tile=f"#if 1\n{TILE}\n#else\nshared uint tile[1];\n#endif"),
    "src/group.comp": SHADER.format(group="_id = 3", tile="shared uint tile[4];"),
    "src/limits.c": Path(__file__).with_name("limits.c").read_text(),
    **{f"src/{name}": (SUPPORT / name).read_text() for name in ("gpu.h", "cases.h")},
    "tests/cases.yaml": """cases:
      - {name: fits, module: add, threads: 64, buffers: {y: {shape: 64, random: [0, 99], expect: y + 1}}}
      - {name: sum, module: sum, threads: 1, buffers: {y: {shape: 1, random: [0, 99], expect: y + 1}}}
      - {name: wide, module: add, spec: {0: 2048}, threads: 2048, buffers: {y: {shape: 2048, random: [0, 99], expect: y + 1}}}
    """,
    "src/sum.comp": """#version 450
      #extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer Y { uint y[]; };
      void main() { y[0] = subgroupAdd(y[0]) + 1; }
    """,
    "src/add.comp": """#version 450
      layout(local_size_x = 64, local_size_x_id = 0) in;
      layout(binding = 0) buffer Y { uint y[]; };
      void main() { y[gl_GlobalInvocationID.x] += 1; }
    """,
}
# A test's artifacts are kept when it fails.
RECIPE = """
    spirv: {shaders: [{sources: "*.comp", target: vulkan1.1}]}
    build: {script: cc -o limits limits.c -lvulkan}
    stage: {script: install -D limits "$DESTDIR$PREFIX/bin/limits"}
    tests:
      - {name: info, vulkan: required, depends: [vulkan-tools], script: vulkaninfo --json -o "$HARNESS_ARTIFACTS/shown.json" && false}
      - {name: program, vulkan: required, list: limits, script: limits "$@", batch: 20, cpu: ["*"]}
      - {name: unvalidated, vulkan: required, script: limits unrelated-bug image-bug, cpu: ["*"], no_validation: a test}
      - {name: kernels, runner: kernels, checks: []}
"""
# For each bug: the variable, the line, and words of the message.
FOUND = {
    "feature": ("shaderFloat16", None, "vkCreateDevice: the program asks for the feature shaderFloat16"),
    "extension": ("VK_KHR_shader_clock", None, "vkCreateDevice: the program asks for the extension"),
    "heap": ("memoryHeaps", None, "3145728 more bytes do not fit into heap 2, whose size is 4194304, with 3145728"),
    "image": ("maxExtent", None, "8193"),
    "format": ("VK_FORMAT_R16_UINT", None, "vkCreateImage"),
    "declared": ("tile", 6, "16392 bytes of shared memory, and maxComputeSharedMemorySize is 16384"),
    "ambiguous": ("tile", 14, "so this is the first use"),
    "group": ("maxComputeWorkGroupSize", 2, "a workgroup of 257 x 1 x 1, and maxComputeWorkGroupSize[0] is 256"),
}


def shown(result):
    path = min(result.folder.rglob("shown.json"))
    return load_profile(str(path)), json.loads(path.read_text())["capabilities"]["device"]


def features_of(device):
    return {(structure, name) for structure, each in device["features"].items() for name in each if each[name]}


def smaller(profile):
    """Each limit is changed, so that a wrong offset in the table cannot go unseen."""
    rules = {limit.name: limit for limit in registry().limits}

    def change(limit, value):
        if limit.rule == "mask":
            return value & value - 1 if limit.name.startswith("integerDot") else value & 0x21
        if limit.rule == "least":
            return value * 2 if value > 0 else int(value / 2)
        return int(value / 2)

    limits = {
        name: tuple(change(rules[name], part) for part in value)
        if isinstance(value, tuple)
        else change(rules[name], value)
        for name, value in profile.limits.items()
    }
    limits |= {"maxComputeWorkGroupSize": (256, 128, 64), "pointSizeRange": (1, 64), "lineWidthRange": (1, 8)}
    kept = {name for names in registry().required.values() for name in names}
    features = [name for index, name in enumerate(profile.features) if index % 2 or name in kept]
    return msgspec.structs.replace(
        profile,
        name="small",
        limits=limits,
        features=tuple(
            name for name in features if name not in ("shaderFloat16", "shaderSubgroupClock", "shaderDeviceClock")
        ),
        extensions=tuple(name for name in profile.extensions if name != "VK_KHR_shader_clock"),
        formats=tuple((row[0], 1, 1, 0) if row[0] == R16_UINT else row for row in profile.formats),
        memory=Memory(separate=True, window=4 << 20),
    )


def test_a_program_sees_only_the_profile_and_what_goes_over_it_is_a_finding(tree):
    tree.add("demo/limits", TOOLS, RECIPE, files=FILES)
    file = tree.path / "card.json"
    flags = ("demo/limits", "--driver", "lavapipe", "--profile", file)

    # A device that has more than the driver changes nothing, and a case that only the driver cannot take is a skip.
    limits = {"maxComputeWorkGroupInvocations": 4096, "maxComputeWorkGroupSize": [4096] * 3}
    file.write_text(json.dumps({"profile_format": 1, "name": "large", "api_version": [1, 9], "limits": limits}))
    result = tree.build(*flags, "-k", "info/*", "-k", "kernels/*", code=1)
    driver, truth = shown(result)
    assert driver.limits["maxComputeWorkGroupInvocations"] == 1024
    assert [result.test(name)["status"] for name in ("fits", "sum", "wide")] == ["Pass", "Pass", "Skip"]

    small = smaller(driver)
    file.write_bytes(msgspec.json.encode(small))
    result = tree.build(*flags, code=1)
    seen, device = shown(result)
    assert len(seen.limits) > 250
    assert (seen.limits, seen.extensions, seen.formats) == (small.limits, small.extensions, small.formats)
    assert (
        features_of(device) == {each for each in features_of(truth) if each[1] in small.features} != features_of(truth)
    )
    for structure, name in (("Properties", "deviceName"), ("Vulkan11Properties", "subgroupSize")):
        assert len({each["properties"][f"VkPhysicalDevice{structure}"][name] for each in (device, truth)}) == 1

    tests = {(test["suite"], test["name"]): test for test in result.port()["tests"]}
    for name, (variable, line, words) in FOUND.items():
        bug, twin = tests["program", f"{name}-bug"], tests["program", f"{name}-twin"]
        found = [(each["check"], each["variable"], each["line"]) for each in bug["findings"]]
        assert found == [("limits", variable, line)], bug["message"]
        assert bug["findings"][0]["message"].startswith("under the profile small, vk")
        assert words in bug["findings"][0]["message"]
        assert (twin["status"], twin["findings"]) == ("Pass", []), twin["message"]
    unrelated = tests["program", "unrelated-bug"]
    assert (unrelated["status"], unrelated["findings"]) == ("Fail", [])
    assert tests["unvalidated", "unrelated-bug"]["status"] == "Pass"
    assert [each["variable"] for each in tests["unvalidated", "image-bug"]["findings"]] == ["maxExtent"]
    assert tests["kernels", "fits"]["status"] == "Pass"
    assert [each["line"] for each in tests["kernels", "wide"]["findings"]] == [2]

    chosen = (word for glob in ("info/*", "fits", "sum", "subgroup-*") for word in ("-k", glob))
    result = tree.build("demo/limits", "--driver", "lavapipe", "--profile", "android", *chosen, code=1)
    phone = shown(result)[0]
    assert (phone.api_version, {"shaderInt16", "shaderInt64"} & set(phone.features)) == ((1, 1), {"shaderInt16"})
    assert [result.test(name)["status"] for name in ("fits", "sum", "subgroup-twin")] == ["Pass", "Skip", "Pass"]
    assert [each["variable"] for each in result.test("subgroup-bug")["findings"]] == ["subgroupSupportedOperations"]


def test_a_wrong_profile_is_refused_before_the_build(plain_tree):
    plain_tree.add("demo/a", "build: {script: 'false'}")
    result = plain_tree.run("build", "demo/a", "--profile", "andriod", code=2)
    assert 'did you mean "android"?' in result.text
    assert not (plain_tree.path / "logs").exists()
