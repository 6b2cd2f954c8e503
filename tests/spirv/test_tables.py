"""The generated tables, against the older registries that the jail's distribution has."""

import json
import re
import runpy
import subprocess
import sys
from xml.etree import ElementTree

from harness.guest.module.tables import grammar, registry
from tests.support.tree import TOP, write

FILES = {
    "spirv.core.grammar.json": "/usr/include/spirv/unified1",
    "vk.xml": "/usr/share/vulkan/registry",
    "vulkan_core.h": "/usr/include/vulkan",
}
# Khronos has since corrected this row: the extension never became a part of Vulkan 1.3.
WITHDRAWN = {("SPV_KHR_subgroup_uniform_control_flow", "1.3")}
RECIPE = f"""
depends: {{build: [libvulkan-dev, spirv-headers]}}
stage:
  script: install -D -m 644 -t "$DESTDIR$PREFIX/share/a" {" ".join(f"{folder}/{name}" for name, folder in FILES.items())}
"""


def test_the_tables_agree_with_real_registries(tree, tmp_path):
    tree.add("demo/a", RECIPE)
    built = tree.build("demo/a")
    texts = {name: built.installed(f"share/a/{name}") for name in FILES}
    spirv, vulkan = json.loads(texts["spirv.core.grammar.json"]), ElementTree.fromstring(texts["vk.xml"])
    check_grammar(spirv)
    check_structures(texts["vulkan_core.h"])
    check_requirements(spirv, vulkan)

    write(tmp_path, texts)
    files = (tmp_path / "spirv.core.grammar.json", tmp_path / "vk.xml")
    subprocess.run([sys.executable, TOP / "scripts/generate-spirv-tables", *files, "--output", tmp_path], check=True)
    check_names(grammar.Op, runpy.run_path(tmp_path / "grammar.py")["Op"].__members__)
    generated = runpy.run_path(tmp_path / "registry.py")
    for name in ("FEATURE_STRUCTURES", "STRUCTURE_TYPES", "SUBGROUP_OPERATIONS", "SPIRV_EXTENSIONS", "CAPABILITIES"):
        assert len(generated[name].items() & getattr(registry, name).items()) > 0.8 * len(generated[name])


def check_names(enumeration, numbers):
    """Khronos renames what passes from one vendor to another, but keeps its number."""
    assert set(numbers.values()) <= set(enumeration)
    kept = numbers.keys() & enumeration.__members__.keys()
    assert len(kept) >= len(numbers) / 2
    assert {name: enumeration[name] for name in kept} == {name: numbers[name] for name in kept}


def check_grammar(spirv):
    check_names(grammar.Op, {each["opname"][2:]: each["opcode"] for each in spirv["instructions"]})
    allowed = {grammar.Capability(number).name for number in registry.CAPABILITIES}
    for each in (each for each in spirv["instructions"] if allowed & set(each.get("capabilities", allowed))):
        kinds, op = {operand["kind"] for operand in each.get("operands", ())}, grammar.Op(each["opcode"])
        assert (op in grammar.HAS_TYPE, op in grammar.HAS_RESULT) == ("IdResultType" in kinds, "IdResult" in kinds)
    kinds = [kind for kind in spirv["operand_kinds"] if hasattr(grammar, kind["kind"])]
    assert len(kinds) == 10
    for kind in kinds:
        check_names(getattr(grammar, kind["kind"]), {each["enumerant"]: each["value"] for each in kind["enumerants"]})


def check_structures(header):
    """Against the C header, which Khronos's own generator made."""
    numbers = dict(re.findall(r"VK_STRUCTURE_TYPE_(\w+) = (\d+),", header))
    numbers = {name.replace("_", ""): int(number) for name, number in numbers.items()}
    bodies = dict(re.findall(r"typedef struct VkPhysicalDevice(\w+) \{(.*?)\}", header, re.DOTALL))
    shared = registry.FEATURE_STRUCTURES.keys() & bodies.keys()
    assert len(shared) > 50
    for name in shared:
        number, _, members = registry.FEATURE_STRUCTURES[name]
        assert members.split() == re.findall(r"VkBool32 +(\w+);", bodies[name])
        assert number == numbers[f"PHYSICALDEVICE{name.upper()}{'2' * (name == 'Features')}"]
    assert all(numbers[name.upper()] == number for name, number in registry.STRUCTURE_TYPES.items())


def check_requirements(spirv, vulkan):
    capabilities = next(kind["enumerants"] for kind in spirv["operand_kinds"] if kind["kind"] == "Capability")
    numbers = {name: each["value"] for each in capabilities for name in (each["enumerant"], *each.get("aliases", ()))}
    rows = [(each, registry.SPIRV_EXTENSIONS.get(each.get("name"), "")) for each in vulkan.find("spirvextensions")]
    known = [each for each in vulkan.find("spirvcapabilities") if each.get("name") in numbers]
    rows += [(each, registry.CAPABILITIES.get(numbers[each.get("name")], "")) for each in known]
    assert len(rows) > 250
    provisional = {
        each.get("name") for each in vulkan.find("extensions") if each.get("provisional")
    }  # may be withdrawn
    missing = []
    for element, ways in rows:
        for enable in element:
            version = ".".join(re.findall(r"\d", enable.get("version", "")))
            wanted = version or enable.get("extension") or enable.get("feature")
            if {enable.get("extension"), enable.get("requires")} & provisional:
                continue
            if wanted and wanted not in [way.rpartition(":")[2] for way in ways.split()]:
                missing.append((element.get("name"), wanted))
    assert set(missing) <= WITHDRAWN
