"""Has the driver compile one entry point of any stage, and runs none of its code."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ..module.company import Company
from ..module.entries import EntryPoint
from ..module.interface import Interface
from ..module.linkage import Linkage
from ..module.reflect import reflect
from ..module.tables.grammar import ExecutionModel
from .capabilities import STAGE_BIT, check_passed
from .device import Device, Devices
from .errors import Unsupported
from .features import Way, ways_to
from .fitting import fit_matrices
from .graphics import LoneGraphics
from .layout import Layout
from .pipeline import Pipeline, shader_stage
from .rays import LoneRays

_PARTIALLY_BOUND = Way("1.2", "descriptorBindingPartiallyBound")
# These put off the machine code until the first use. Any other driver has made it once the pipeline exists.
LAVAPIPE, _SWIFTSHADER = "llvmpipe", "SwiftShader driver"
_NOT_FORCED = f"the pipeline was made, but no machine code: that needs {_PARTIALLY_BOUND}, which the driver lacks"


@dataclass(frozen=True)
class Compiled:
    device: Device
    pipeline: Any
    note: str = ""  # what was compiled, unless that is the whole module with its defaults


def compile_entry(devices: Devices, owner: ExitStack, code: bytes, entry: EntryPoint, flags: int = 0) -> Compiled:
    """`flags` are those of the pipeline."""
    interface = reflect(code, None, entry.name, entry.model)
    device = devices.suited_to(interface)  # before the work on partners, it says what the driver lacks
    features, driver = device.adapter.features, device.adapter.driver
    unbound = features.find([_PARTIALLY_BOUND]) is not None
    lazy = driver == LAVAPIPE or (driver == _SWIFTSHADER and entry.stage != "compute")
    forced = lazy and (unbound or not interface.bindings)
    note = _NOT_FORCED if lazy and not forced else ""
    if entry.stage == "compute":
        fit = fit_matrices(device.adapter, code, interface)
        known = interface if fit.code is code else None
        pipeline = Pipeline(device, owner, fit.code, entry=entry.name, unbound=unbound, flags=flags, interface=known)
        if forced:
            device.run(pipeline.dispatch({}, b"", (0, 0, 0)))
        return Compiled(device, pipeline.handle, note or fit.note)
    if entry.model in (ExecutionModel.TaskNV, ExecutionModel.MeshNV):
        raise Unsupported("the harness makes no pipelines for VK_NV_mesh_shader, only for VK_EXT_mesh_shader")

    linkage = Linkage(code, entry)
    check_passed(device.adapter.limits, entry.stage, linkage)
    company = Company(interface, entry.model, linkage, features.has)
    partners = company.for_tracing() if entry.stage == "ray tracing" else company.for_drawing()
    interfaces = [interface, *map(reflect, partners)]
    # Without maintenance5, a stage that makes points must give their size, which is for the program to settle.
    lenient = features.extensions_for(filter(None, [features.find(ways_to("maintenance5"))]))
    device = devices.suited_to(*interfaces, extensions=lenient)
    stages = [_stage(device, owner, *pair) for pair in zip([code, *partners], interfaces, strict=True)]
    layout = Layout(device, owner, interfaces, unbound=unbound)
    if entry.stage == "ray tracing":
        rays = LoneRays(device, owner, stages, layout, flags)
        if forced:
            device.run(rays.idle_trace())
        return Compiled(device, rays.handle, note)
    graphics = LoneGraphics(device, owner, interfaces, linkage, stages, layout, flags)
    if forced:
        device.run(graphics.idle_draw(by_index=driver == _SWIFTSHADER))
    return Compiled(device, graphics.handle, note)


def _stage(device: Device, owner: ExitStack, code: bytes, interface: Interface) -> Any:
    stage = shader_stage(device, owner, code, interface)
    stage.stage = STAGE_BIT[interface.model]
    return stage
