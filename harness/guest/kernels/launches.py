"""The values with which each step runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..module.interface import Block, Interface, Member
from ..module.reflect import reflect
from ..vk.drawing import Draw
from ..vk.layout import Slot
from .addresses import Addresses
from .content import Content
from .draws import plan_draw
from .layout import misfit, pack, pack_constants
from .scope import CaseError, Scope
from .steps import Bound, Step


@dataclass(frozen=True)
class Launch:
    step: Step
    constants: list[dict[int, bytes]]  # for each of the step's shaders
    interfaces: list[Interface]  # likewise, with those constants
    counts: dict[Slot, int]  # of descriptors
    push: bytes
    groups: tuple[int, ...]
    draw: Draw | None

    def __str__(self) -> str:
        local_size, draw = self.interfaces[0].local_size, self.draw
        groups, size = ("x".join(map(str, each)) for each in (self.groups, local_size))
        work = f"{groups} groups of {size}, {math.prod(self.groups) * math.prod(local_size)} threads"
        if not draw:
            return f"dispatched {self.step.name}: {work}"
        if not self.groups:
            work = f"{draw.vertices} vertices as {draw.topology}" + f", {draw.instances} times" * (draw.instances > 1)
        culled = f", culling {draw.cull} faces, where the front is {draw.front}" * (draw.cull != "none")
        return f"drew {self.step.name}: {work}, on {draw.size[0]}x{draw.size[1]} pixels{culled}"


def prepare(steps: Sequence[Step], scope: Scope, contents: Mapping[str, Content], addresses: Addresses) -> list[Launch]:
    launches = []
    unwritten = {name for name, each in contents.items() if each.spec.poisoned}
    for step in steps:
        counts = {slot: _count(step.name, each, contents) for slot, each in step.bound.items()}
        shaders = list(step.shaders.values())
        constants = pack_constants([each.interface.constants for each in shaders], scope.named(step.spec.spec, "spec"))
        interfaces = [
            reflect(each.code, values, each.interface.entry, each.interface.stage)
            for each, values in zip(shaders, constants, strict=True)
        ]
        block = _pushed(step.name, interfaces)
        push = pack(block, scope.named(addresses.filled_in(block, step.spec.push), "push"), "push")
        groups = () if "vertex" in step.shaders else _groups(step, scope, interfaces[0].local_size)
        draw = plan_draw(step, step.spec.draw, scope, contents, groups, unwritten) if step.spec.draw else None
        launches.append(Launch(step, constants, interfaces, counts, push, groups, draw))
        unwritten -= {*step.wiring.targets.values(), *(name for each in step.bound.values() for name in each.arrays)}
    return launches


def _count(label: str, bound: Bound, contents: Mapping[str, Content]) -> int:
    """How many descriptors the slot gets, once each is known to fit."""
    first, given = bound.bindings[0], [contents[name] for name in bound.arrays]
    for content in (each for each in given if first.block.members):
        array = content.stored(content.initial[0] if content.count else content.initial)
        typed = content.spec.members is None and content.texels is None
        problems = [misfit(each, content.name, array, typed=typed) for each in bound.bindings]
        if all(problems):
            raise CaseError(f"{label}: {problems[0]}")
    count = sum(each.count or 1 for each in given) or len(bound.samplers)
    wanted = max(each.count for each in bound.bindings)
    if not given and count == 1:  # one sampler stands for all of an array's
        return wanted
    if count != wanted and not (count > wanted and any(each.unsized for each in bound.bindings)):
        names = ", ".join(bound.arrays or bound.samplers)
        advice = f"; give it `count: {wanted}`, or list {wanted} names in `bind:`" if wanted > 1 else ""
        raise CaseError(f"{label}: {first} takes {wanted} and gets {count}: {names}{advice}")
    if len(bound.samplers) not in (0, 1, count):
        raise CaseError(f"{label}: {first} gets {count} images, so it takes one sampler or {count}")
    return count


def _pushed(label: str, interfaces: Sequence[Interface]) -> Block:
    """The push constants of all stages. Two stages may have their own names for the same one."""
    members: list[Member] = []
    for interface in interfaces:
        earlier = list(members)
        for each in interface.push.members:
            clashing = [other for other in earlier if _overlap(each, other)]
            if not clashing:
                members.append(each)
            elif (clashing[0].offset, clashing[0].type.size) != (each.offset, each.type.size):
                raise CaseError(f"{label}: the push constants {clashing[0].name} and {each.name} overlap")
    return Block(tuple(members))


def _overlap(one: Member, other: Member) -> bool:
    return one.offset < other.offset + other.type.size and other.offset < one.offset + one.type.size


def _groups(step: Step, scope: Scope, local_size: tuple[int, ...]) -> tuple[int, ...]:
    key = "threads" if step.spec.groups is None else "groups"
    sizes = scope.sizes(getattr(step.spec, key), key)
    if len(sizes) > 3:
        raise CaseError(f"{key} has {len(sizes)} numbers; a dispatch has x, y and z")
    if 0 in local_size:
        raise CaseError(f"{step.name}: the workgroup size is {list(local_size)}; set it with `spec:`")
    divisors = local_size if key == "threads" else (1, 1, 1)
    return tuple(-(-size // divisor) for size, divisor in zip((*sizes, 1, 1), divisors, strict=False))
