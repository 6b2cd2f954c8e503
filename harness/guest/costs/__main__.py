"""Answers `MeasureCosts` with the statistics of VK_KHR_pipeline_executable_properties. Nothing is run."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import vulkan as vk

from ..module.entries import EntryPoint, entry_points
from ..module.errors import BadModule
from ..module.tables.grammar import ExecutionModel
from ..protocol.costs import Compiling, Cost, MeasureCosts
from ..protocol.wire import emit, serve
from ..vk.capabilities import STAGE_BIT
from ..vk.cases import error_name
from ..vk.compiling import Compiled, compile_entry
from ..vk.device import STATISTICS, Device, Devices, open_devices
from ..vk.errors import Unsupported

# RADV may put a ray tracing stage into its caller. That is the walk of the scene, which it lists as an intersection
# shader, or the ray generation shader.
_CALLERS: dict[int, tuple[int, ...]] = {
    ExecutionModel.AnyHitKHR: (ExecutionModel.IntersectionKHR, ExecutionModel.RayGenerationKHR),
    **dict.fromkeys(
        (ExecutionModel.IntersectionKHR, ExecutionModel.ClosestHitKHR, ExecutionModel.MissKHR),
        (ExecutionModel.RayGenerationKHR,),
    ),
}


def _listed(device: Device, command: str, about: Any, structure: str, structure_type: int) -> Any:
    """The package's own wrappers of these calls leave the structures' types unset."""
    query, count = device.function("int(*)(void*, void*, uint32_t*, void*)", command), vk.ffi.new("uint32_t*")
    query(device.handle, vk.ffi.addressof(about), count, vk.ffi.NULL)
    found = vk.ffi.new(f"{structure}[]", [{"sType": structure_type}] * count[0])
    query(device.handle, vk.ffi.addressof(about), count, found)
    return found


def _statistics(compiled: Compiled, entry: EntryPoint) -> dict[str, int]:
    """Of the program that holds the entry point, which the driver may have joined with a neighbouring stage."""
    programs = _listed(
        compiled.device,
        "vkGetPipelineExecutablePropertiesKHR",
        vk.VkPipelineInfoKHR(pipeline=compiled.pipeline),
        "VkPipelineExecutablePropertiesKHR",
        vk.VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR,
    )
    holders = (STAGE_BIT[model] for model in (entry.model, *_CALLERS.get(entry.model, ())))
    index = next((index for bit in holders for index, each in enumerate(programs) if each.stages & bit), None)
    if index is None:
        raise Unsupported(f"the driver makes no program of its own from this {entry.stage} shader")
    found = _listed(
        compiled.device,
        "vkGetPipelineExecutableStatisticsKHR",
        vk.VkPipelineExecutableInfoKHR(pipeline=compiled.pipeline, executableIndex=index),
        "VkPipelineExecutableStatisticKHR",
        vk.VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR,
    )
    whole = vk.VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR
    return {vk.ffi.string(each.name).decode(): each.value.u64 for each in found if each.format == whole}


def _cost(devices: Devices, file: str) -> Cost:
    """Of a module with several entry points, each figure is the largest of theirs."""
    code, largest = Path(file).read_bytes(), dict[str, int]()
    try:
        for entry in entry_points(code):
            with ExitStack() as owner:
                compiled = compile_entry(devices, owner, code, entry, vk.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR)
                largest |= {name: max(n, largest.get(name, 0)) for name, n in _statistics(compiled, entry).items()}
        return Cost(file, largest)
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
