"""These build the real ncnn, in the user's own cache."""

import pytest

from harness import Workspace
from harness.engines.protocol import Job, Mount
from harness.jail.distributions.table import DEFAULT
from harness.jail.jobs import ENV
from harness.jail.providers.apt.settings import host_settings
from harness.store.cache import default_folder
from harness.store.files import remove_tree
from tests.support.tree import TOP, Tree, write

pytestmark = pytest.mark.long

CONSUMER = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(relu CXX)\nfind_package(ncnn REQUIRED)\n"
    "add_executable(relu relu.cpp)\ntarget_link_libraries(relu ncnn)\n",
    "relu.cpp": r"""
#include <command.h>
#include <gpu.h>
#include <layer.h>
#include <cstdio>
int main()
{
    ncnn::VulkanDevice* device = ncnn::get_gpu_device();
    ncnn::Option opt;
    opt.use_fp16_packed = opt.use_fp16_storage = opt.use_fp16_arithmetic = false;
    opt.blob_vkallocator = opt.workspace_vkallocator = device->acquire_blob_allocator();
    opt.staging_vkallocator = device->acquire_staging_allocator();
    ncnn::Layer* layer = ncnn::create_layer_vulkan("ReLU");
    layer->vkdev = device;
    layer->load_param(ncnn::ParamDict());
    layer->create_pipeline(opt);
    float values[] = {-1, 2, -3};
    ncnn::Mat result;
    ncnn::VkMat blob;
    ncnn::VkCompute commands(device);
    commands.record_upload(ncnn::Mat(3, values).clone(), blob, opt);
    layer->forward_inplace(blob, commands, opt);
    commands.record_download(blob, result, opt);
    commands.submit_and_wait();
    printf("%.8s gives %g %g %g\n", device->info.device_name(), result[0], result[1], result[2]);
}
""",
}
INSTALL = """
printf 'deb %s {suite} main\\ndeb [trusted=yes] copy:/mnt/packages ./\\n' "$1" > /etc/apt/sources.list
apt="apt-get -qy -o APT::Sandbox::User=root -o Acquire::https::CaInfo=/opt/apt/ca.crt -o Dir::Cache=/tmp --no-install-recommends"
$apt update; $apt install port-ncnn g++ cmake make mesa-vulkan-drivers
cmake -S /mnt/consumer -B /tmp/build; cmake --build /tmp/build; /tmp/build/relu
cd /; python3 -c 'import ncnn; print("binding at", ncnn.__file__)'
"""


def test_the_package_installs_with_apt_and_runs_a_layer_on_lavapipe(tmp_path):
    record = (
        Tree(TOP, {"HARNESS_CACHE": str(default_folder())}).build("misc/ncnn", "--no-test", "--logs", tmp_path).json
    )
    write(tmp_path / "consumer", CONSUMER)
    settings, said = host_settings(), bytearray()
    mounts = (
        Mount(tmp_path / record["id"] / "packages", "/mnt/packages"),
        Mount(tmp_path / "consumer", "/mnt/consumer"),
    )
    jail = Workspace(engine="bwrap").open_jail()
    argv = ("sh", "-ec", INSTALL.format(suite=DEFAULT.name), "sh", settings.mirror)
    job = Job(
        root=jail.base.root, argv=argv, env=ENV | settings.env, mounts=(*mounts, *settings.mounts()), network=True
    )
    installed = jail.engine.make_layer("apt-test", job, said.extend)
    remove_tree(jail.cache.top / "entries/roots/apt-test")
    assert installed, said.decode()[-3000:]
    assert b"llvmpipe gives 0 2 0" in said
    assert b"binding at /usr/local/" in said
