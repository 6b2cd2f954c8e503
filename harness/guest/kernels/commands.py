"""Makes the pipeline and the descriptors of a step, and gives the command that runs it."""

from contextlib import ExitStack
from dataclasses import replace

import vulkan as vk

from ..module.interface import Interface
from ..module.tables.grammar import Dim, Op
from ..protocol.kernels import Case, SamplerSpec
from ..vk.capabilities import check_limits, check_passed
from ..vk.device import Command, Device
from ..vk.drawing import Drawing
from ..vk.images import check_format, check_limit, make_sampler
from ..vk.layout import Descriptor, Layout, View
from ..vk.pipeline import Pipeline, shader_stage
from .fence import Fence, asks_lengths, fenced
from .launches import Launch
from .resources import Resources
from .shaders import Shader
from .steps import Bound, Step


class Commands:
    def __init__(self, device: Device, owner: ExitStack, case: Case, resources: Resources) -> None:
        self._device, self._owner, self._case, self._resources = device, owner, case, resources

    def make(self, launch: Launch, *, fence: bool = False, exact: bool = False) -> Command:
        """Under `fence` the modules are fenced copies. Under `exact` no guard zone is bound with a buffer."""
        device, owner, step = self._device, self._owner, launch.step
        shaders = list(step.shaders.values())
        codes, exact = [each.code for each in shaders], exact or any(asks_lengths(each.module) for each in shaders)
        if fence and all(changed := [fenced(each.module, self._fences(step, each)) for each in shaders]):
            codes, exact = [each.to_bytes() for each in changed if each], False
        for interface in launch.interfaces:
            check_limits(device.adapter.limits, _counted(interface, launch))
        descriptors = {
            slot: self._descriptors(step, bound, launch.counts[slot], exact=exact) for slot, bound in step.bound.items()
        }
        push = self._resources.relocation.to_device(launch.push)
        if not (draw := launch.draw):
            return self.pipeline(self._owner, codes[0], launch).dispatch(descriptors, push, launch.groups)
        for each in shaders:
            check_passed(device.adapter.limits, each.interface.stage, each.linkage())
        images = {name: parts[0] for name, parts in self._resources.images.items()}
        for target in (each for each in draw.targets if each.blending):
            check_format(device, images[target.array].format, ["blending"], image=True)
        for axis, count in enumerate(draw.groups):
            check_limit(device, f"max{launch.interfaces[0].stage.title()}WorkGroupCount[{axis}]", count)
        each_stage = zip(codes, launch.interfaces, launch.constants, strict=True)
        stages = [shader_stage(device, owner, *each) for each in each_stage]
        layout = Layout(device, owner, launch.interfaces, counts=launch.counts)
        bind = layout.bind(vk.VK_PIPELINE_BIND_POINT_GRAPHICS, descriptors, push)
        buffers = {name: parts[0].data for name, parts in self._resources.buffers.items()}
        return Drawing(device, owner, draw, stages, layout.handle, images).command(bind, buffers)

    def pipeline(self, owner: ExitStack, code: bytes, launch: Launch) -> Pipeline:
        entry = launch.interfaces[0].entry
        return Pipeline(self._device, owner, code, launch.constants[0], entry=entry, counts=launch.counts)

    def _fences(self, step: Step, shader: Shader) -> dict[int, Fence]:
        """The buffers of an array of descriptors share one fence, so they get none unless they are alike."""
        fences = {}
        for each in (each for each in shader.interface.bindings if each.descriptor == "STORAGE_BUFFER"):
            names = step.bound[each.set, each.binding].arrays
            found = {part.fence(each) for name in names for part in self._resources.buffers[name]}
            if len(found) == 1 and (fence := found.pop()):
                fences[each.variable] = fence
        return fences

    def _descriptors(self, step: Step, bound: Bound, count: int, *, exact: bool) -> list[Descriptor]:
        first, resources = bound.bindings[0], self._resources
        named = [self._case.samplers[name] for name in bound.samplers] * (count if len(bound.samplers) == 1 else 1)
        if not bound.arrays:
            return [View(sampler=self._sampler(each)) for each in named]
        if not first.image:
            return [part.range(first, exact=exact) for name in bound.arrays for part in resources.buffers[name]]
        if first.image.dim == Dim.Buffer:
            # With the guard zone in its view, a texel buffer would give a wrong size.
            asked = any(one.op == Op.ImageQuerySize for each in step.shaders.values() for one in each.module.functions)
            formats = {name: texels.format for name in bound.arrays if (texels := resources.contents[name].texels)}
            parts = [(part, formats[name]) for name in bound.arrays for part in resources.buffers[name]]
            return [part.texels(format, exact=exact or asked) for part, format in parts]
        views: list[Descriptor] = []
        for name in bound.arrays:
            for image in resources.images[name]:
                sampled, cube = bound.descriptor != "STORAGE_IMAGE", first.image.dim == Dim.Cube
                view = image.view(arrayed=first.image.arrayed, cube=cube, all_levels=sampled)
                spec = named[len(views)] if named else self._case.arrays[name].sampler or SamplerSpec()
                combined = bound.descriptor == "COMBINED_IMAGE_SAMPLER"
                views.append(View(view, self._sampler(spec, name) if combined else None))
        return views

    def _sampler(self, spec: SamplerSpec, image: str | None = None) -> object:
        """The type of its border follows the image, or the images that the shaders pair it with."""
        contents = self._resources.contents
        paired = [name for name, each in contents.items() if any(spec in use.samplers for use in each.uses)]
        kinds = {contents[name].initial.dtype.kind for name in ([image] if image else paired)}
        integers = bool(kinds) and "f" not in kinds
        return make_sampler(self._device, self._owner, self._resources.samplings[spec], integers=integers)


def _counted(interface: Interface, launch: Launch) -> Interface:
    """With the true lengths of its arrays of descriptors."""
    bindings = (replace(each, count=launch.counts[each.set, each.binding]) for each in interface.bindings)
    return replace(interface, bindings=tuple(bindings))
