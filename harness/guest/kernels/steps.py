"""A case's dispatches, matched with what their modules declare."""

import math
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..module.binary import Module, read_module
from ..module.interface import Binding, Interface
from ..module.reflect import reflect
from ..protocol.kernels import StepSpec
from .arrays import Content
from .layout import misfit, pack, pack_constants
from .scope import CaseError, Scope, among

Slot = tuple[int, int]  # set and binding


@dataclass(frozen=True)
class Step:
    spec: StepSpec
    name: str  # of its module
    code: bytes
    module: Module
    interface: Interface
    buffers: dict[Slot, str]

    def blocks(self, slot: Slot) -> list[Binding]:
        return [each for each in self.interface.bindings if (each.set, each.binding) == slot]


@dataclass(frozen=True)
class Launch:
    step: Step
    constants: dict[int, bytes]
    push: bytes
    groups: tuple[int, ...]
    local_size: tuple[int, ...]

    def __str__(self) -> str:
        groups, size = ("x".join(map(str, each)) for each in (self.groups, self.local_size))
        threads = math.prod(self.groups) * math.prod(self.local_size)
        return f"{self.step.name}: {groups} groups of {size}, {threads} threads"


def load_step(spec: StepSpec, scope: Scope, buffers: Collection[str]) -> Step:
    module = scope.format(spec.module, "module")
    folder = Path(os.environ["SPIRVDIR"])
    if "/" in module or not (path := folder / f"{module}.spv").is_file():
        names = sorted(each.stem for each in folder.glob("*.spv"))
        raise CaseError(f'the SPIR-V phase made no module "{module}"; {among(module, names)}')
    interface = reflect(code := path.read_bytes())
    slots: dict[str, Slot] = {}
    for each in interface.bindings:
        if not each.descriptor.endswith(("STORAGE_BUFFER", "UNIFORM_BUFFER")) or each.count > 1:
            kind = each.descriptor.lower().replace("_", " ")
            raise CaseError(f"{module}: {each} is {each.count} of {kind}; only single buffers can be bound")
        number = f"{each.set}.{each.binding}" if each.set else str(each.binding)
        for name in (*each.names, number):
            # Many shaders call the lone member of every block `data`; such a name says nothing.
            slot = (each.set, each.binding)
            slots[name] = slot if slots.get(name, slot) == slot else (-1, -1)
    slots = {name: slot for name, slot in slots.items() if slot != (-1, -1)}
    for name in spec.bind:
        if name not in slots:
            raise CaseError(f'bind: {module} has no binding "{name}"; {among(name, slots)}')
    bound = {slots[name]: name for name in buffers if name in slots}
    bound |= {slots[name]: buffer for name, buffer in spec.bind.items()}
    for each in interface.bindings:
        if (each.set, each.binding) not in bound:
            spare = ", ".join(name for name in buffers if name not in bound.values())
            advice = f"rename one of {spare}, or map it with `bind:`" if spare else "add one of that name"
            raise CaseError(f"{module}: no buffer for {each}; {advice}")
    return Step(spec, module, code, read_module(code), interface, bound)


def first_bindings(steps: list[Step], buffers: Collection[str]) -> dict[str, Binding]:
    found = {name: step.blocks(slot)[0] for step in reversed(steps) for slot, name in step.buffers.items()}
    for name in buffers:
        if name not in found:
            names = [name for step in steps for each in step.interface.bindings for name in each.names]
            raise CaseError(f'the module has no binding "{name}"; {among(name, names)}')
    return found


def prepare(step: Step, scope: Scope, contents: Mapping[str, Content]) -> Launch:
    for slot, name in step.buffers.items():
        content = contents[name]
        problems = [
            misfit(each, name, content.initial, typed=content.spec.members is None) for each in step.blocks(slot)
        ]
        if all(problems):
            raise CaseError(f"{step.name}: {problems[0]}")
    constants = pack_constants(step.interface.constants, scope.named(step.spec.spec, "spec"))
    special = reflect(step.code, constants)
    push = pack(special.push, scope.named(step.spec.push, "push"), "push")
    key = "threads" if step.spec.groups is None else "groups"
    sizes = scope.sizes(getattr(step.spec, key), key)
    if len(sizes) > 3:
        raise CaseError(f"{key} has {len(sizes)} numbers; a dispatch has x, y and z")
    if 0 in special.local_size:
        raise CaseError(f"{step.name}: the workgroup size is {list(special.local_size)}; set it with `spec:`")
    divisors = special.local_size if key == "threads" else (1, 1, 1)
    groups = tuple(-(-size // divisor) for size, divisor in zip((*sizes, 1, 1), divisors, strict=False))
    return Launch(step, constants, push, groups, special.local_size)
