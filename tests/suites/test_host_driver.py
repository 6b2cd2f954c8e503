"""A system's own driver, under the engine none. The system is a container of the project's image."""

import pytest

from tests.shipping.test_image import base, image  # noqa: F401 (fixtures)
from tests.support.kernels import SCALE, add_scale, cases
from tests.support.tree import Tree, write

pytestmark = pytest.mark.xdist_group("image")


@pytest.fixture
def system(docker_client, image, tree):  # noqa: F811
    """SwiftShader stands in for a GPU's driver, and lies where the loader looks for one."""
    tree.run("probe", "--driver=swiftshader")
    driver = next(tree.cache.glob("entries/drivers/*/*/libvk_swiftshader.so")).parent.resolve()
    volumes = [f"{driver}:/usr/share/vulkan/icd.d:ro", f"{tree.path / 'recipes'}:/ports/recipes:ro"]
    container = docker_client.containers.run(
        image, entrypoint=["sleep", "1800"], volumes=volumes, network_mode="host", auto_remove=True, detach=True
    )
    yield Tree(tree.path, {}, ["docker", "exec", container.id, "harness"])
    container.remove(force=True, v=True)


@pytest.mark.long
def test_kernels_and_probe_on_the_systems_own_driver(system):
    overrun = {"src/overrun.comp": SCALE.replace("i < n", "i <= n"), "tests/cases.yaml": cases("scale", "overrun")}
    write(add_scale(system), overrun)
    result = system.build("demo/scale", "--engine=none", "--driver=host", code=1)
    assert result.statuses("host") == {"scale": "Pass", "overrun": "Fail"}
    passed = result.test("scale")
    assert (passed["dispatches"], passed["shaders"], passed["device"][:11]) == (1, ["scale.comp"], "SwiftShader")

    (device,) = system.run("probe", "--engine=none", "--json", "--peak", "fp32-scalar", "fp64-scalar").json["drivers"]
    assert device["device"] == passed["device"]
    assert [rate["status"] for rate in device["peak"]] == ["ok", "unsupported"]
