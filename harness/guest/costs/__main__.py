"""Answers `MeasureCosts` with the statistics of VK_KHR_pipeline_executable_properties. Nothing is dispatched."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import vulkan as vk

from ..module.errors import BadModule
from ..module.reflect import reflect
from ..protocol.costs import Compiling, Cost, MeasureCosts
from ..protocol.wire import emit, serve
from ..vk.cases import error_name
from ..vk.device import STATISTICS, Device, Devices, open_devices
from ..vk.errors import Unsupported
from ..vk.pipeline import Pipeline


def _statistics(device: Device, pipeline: Any) -> dict[str, int]:
    """The package's own wrapper of this call leaves the structures' types unset."""
    address = vk.lib.vkGetDeviceProcAddr(device.handle, b"vkGetPipelineExecutableStatisticsKHR")
    query, count = vk.ffi.cast("int(*)(void*, void*, uint32_t*, void*)", address), vk.ffi.new("uint32_t*")
    executable = vk.VkPipelineExecutableInfoKHR(pipeline=pipeline)
    query(device.handle, vk.ffi.addressof(executable), count, vk.ffi.NULL)
    blank = {"sType": vk.VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR}
    found = vk.ffi.new("VkPipelineExecutableStatisticKHR[]", [blank] * count[0])
    query(device.handle, vk.ffi.addressof(executable), count, found)
    whole = vk.VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR
    return {vk.ffi.string(each.name).decode(): each.value.u64 for each in found if each.format == whole}


def _cost(devices: Devices, file: str) -> Cost:
    code = Path(file).read_bytes()
    try:
        device = devices.suited_to(reflect(code))
        with ExitStack() as owner:
            pipeline = Pipeline(device, owner, code, flags=vk.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR)
            return Cost(file, _statistics(device, pipeline.handle))
    except (Unsupported, BadModule) as error:
        return Cost(file, refusal=str(error))
    except vk.VkError as error:
        return Cost(file, refusal=f"the driver answered {error_name(error)}")


def measure(request: MeasureCosts) -> None:
    devices = open_devices(STATISTICS)
    devices.suited_to()  # a driver that can make no device is no fault of the first module
    for file in request.files:
        emit(Compiling(file))
        emit(_cost(devices, file))


if __name__ == "__main__":
    serve(MeasureCosts, measure)
