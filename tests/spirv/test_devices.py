"""What is decided about a module for devices that no software driver resembles."""

import dataclasses

import pytest

from harness.guest.module.errors import BadModule
from harness.guest.module.interface import Matrix
from harness.guest.module.reflect import reflect
from harness.guest.vk.capabilities import needed_extensions
from harness.guest.vk.errors import Unsupported
from harness.guest.vk.features import Features
from harness.guest.vk.matrices import MatrixShape, MatrixSupport, check_matrices
from tests.support.modules import Assembly

FLOAT16, RAY_QUERY, NON_UNIFORM, MATRIX = 9, 4472, 5301, 6022
WORKGROUP, SUBGROUP = 2, 3


def device(version, extensions=(), features=()):
    return Features(version, extensions, (), lambda structure: set(features) & set(structure.members))


def needs(features, **module):
    return needed_extensions(features, reflect(Assembly(**module).code()))


def enabled(features, extensions):
    return {structure.name: names for structure, names in features.to_enable(extensions) if names}


def test_a_capability_that_a_version_grants_needs_no_feature():
    assert needs(device("1.2"), capabilities=[NON_UNIFORM]) == set()
    with pytest.raises(Unsupported, match=r"the driver lacks ShaderNonUniform \(Vulkan 1.2\)"):
        needs(device("1.1"), capabilities=[NON_UNIFORM])


@pytest.mark.parametrize(
    ("version", "extensions", "structure"),
    [("1.1", {"VK_KHR_shader_float16_int8"}, "ShaderFloat16Int8Features"), ("1.3", set(), "Vulkan12Features")],
)
def test_a_feature_is_enabled_once_in_the_way_that_the_version_has(version, extensions, structure):
    features = device(version, ["VK_KHR_shader_float16_int8"], ["shaderFloat16", "robustBufferAccess"])
    assert needs(features, capabilities=[FLOAT16]) == extensions
    assert enabled(features, {"VK_KHR_shader_float16_int8"}) == {structure: {"shaderFloat16"}}


def test_the_structures_of_the_versions_stand_alone_in_the_chain():
    names = [structure.name for structure, _ in device("1.3").to_enable(())]
    assert names == ["Features", "Vulkan11Features", "Vulkan12Features", "Vulkan13Features"]


def test_an_extension_comes_with_those_that_it_depends_on():
    chain = {"VK_KHR_ray_query", "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations"}
    features = device("1.3", [*chain, "VK_KHR_spirv_1_4", "VK_EXT_mesh_shader"], ["rayQuery"])
    assert needs(features, capabilities=[RAY_QUERY]) == chain


def test_a_spirv_extension_with_no_capability_is_enabled_with_its_feature():
    name, module = (
        "VK_KHR_shader_relaxed_extended_instruction",
        {"extensions": ["SPV_KHR_relaxed_extended_instruction"]},
    )
    features = device("1.3", [name], ["shaderRelaxedExtendedInstruction"])
    assert list(enabled(features, needs(features, **module)).values()) == [{"shaderRelaxedExtendedInstruction"}]
    with pytest.raises(Unsupported, match=name):
        needs(device("1.3"), **module)


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ({"capabilities": [FLOAT16, 999_999]}, "capability number 999999"),
        ({"capabilities": [6]}, "capability Kernel"),
        ({"extensions": ["SPV_ACME_new"]}, "extension SPV_ACME_new"),
        ({"version": 0x10700}, "SPIR-V 1.7"),
    ],
)
def test_what_the_tables_cannot_explain_is_no_skip_even_where_something_else_is_lacking(module, message):
    with pytest.raises(BadModule, match=message):
        needs(device("1.1"), **module)


def test_a_vendors_feature_of_the_same_name_is_another_feature():
    assert not device("1.3", ["VK_NV_cooperative_matrix"], ["cooperativeMatrix"]).has("cooperativeMatrix")
    assert device("1.3", ["VK_KHR_cooperative_matrix"], ["cooperativeMatrix"]).has("cooperativeMatrix")


HALVES = ("float16",) * 4
SUPPORT = MatrixSupport(
    shapes=(
        MatrixShape(16, 8, 16, *HALVES),
        MatrixShape(16, 16, 16, *HALVES, flexible=True),
        MatrixShape(32, 32, 16, *HALVES, scope=WORKGROUP, flexible=True, invocations=128),
    ),
    largest_workgroup=256,
    largest_dimension=512,
    reserved_shared_bytes=8192,
)


def check(rows, columns, scope, width, shared=0):
    interface = reflect(Assembly(local_size=(width, 1, 1)).code())
    matrices = (Matrix("float16", rows, columns, 2, scope),)
    check_matrices(SUPPORT, dataclasses.replace(interface, matrices=matrices, shared_bytes=shared), 32, 49152)


@pytest.mark.parametrize(
    ("fitting", "unfit", "message"),
    [
        ((16, 8, SUBGROUP, 64), (16, 8, SUBGROUP, 48), "local size of 48"),
        ((48, 64, SUBGROUP, 32), (48, 40, SUBGROUP, 32), "48x40 float16"),
        ((512, 16, SUBGROUP, 32), (528, 16, SUBGROUP, 32), "528x16 float16"),
        ((16, 16, SUBGROUP, 32), (0, 0, SUBGROUP, 32), "0x0 float16"),
        ((128, 64, WORKGROUP, 128), (128, 64, WORKGROUP, 64), "for a workgroup of 64"),
        ((32, 32, WORKGROUP, 128), (16, 8, WORKGROUP, 128), "16x8 float16"),
        ((32, 32, WORKGROUP, 128, 40960), (32, 32, WORKGROUP, 128, 40964), "maxComputeSharedMemorySize of 49156"),
    ],
)
def test_matrices_are_judged_by_scope_size_and_workgroup(fitting, unfit, message):
    check(*fitting)
    with pytest.raises(Unsupported, match=message):
        check(*unfit)
