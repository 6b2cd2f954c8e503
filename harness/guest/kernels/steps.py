"""A case's steps, matched with what their modules declare."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ..module.interface import Binding
from ..protocol.kernels import Case, StepSpec
from ..vk.layout import Slot, descriptor_type
from .scope import CaseError, Scope, among
from .shaders import Shader, load_shaders
from .wiring import Wiring, attribute_names, wire

_TINT_BLOCK = re.compile(r"(.+)_block(?:_tint_explicit_layout)?")  # all that is left of a buffer's name in WGSL
_NOUNS = {
    **dict.fromkeys(("STORAGE_BUFFER", "UNIFORM_BUFFER", "STORAGE_TEXEL_BUFFER", "UNIFORM_TEXEL_BUFFER"), "buffer"),
    **dict.fromkeys(("STORAGE_IMAGE", "SAMPLED_IMAGE", "COMBINED_IMAGE_SAMPLER"), "image"),
    "SAMPLER": "sampler",
}


@dataclass(frozen=True)
class Bound:
    """What one slot gets. Several names make an array of descriptors."""

    bindings: tuple[Binding, ...]  # of all stages; a sampler comes after the image that shares its slot
    arrays: tuple[str, ...]
    samplers: tuple[str, ...]

    @property
    def descriptor(self) -> str:
        return descriptor_type(self.bindings)


@dataclass(frozen=True)
class Step:
    spec: StepSpec
    shaders: dict[str, Shader]
    bound: dict[Slot, Bound]
    wiring: Wiring

    @property
    def name(self) -> str:
        return _joined(self.shaders)


def _joined(shaders: Mapping[str, Shader]) -> str:
    return " + ".join(each.name for each in shaders.values())


def spoken(descriptor: str) -> str:
    return descriptor.lower().replace("_", " ")


def load_step(spec: StepSpec, scope: Scope, case: Case) -> Step:
    shaders = load_shaders(spec, scope)
    label, sharing = _joined(shaders), _slots(shaders)
    slots: dict[str, Slot] = {}
    for slot, bindings in sharing.items():
        names = [name for each in bindings for name in each.names]
        names += [found[1] for name in names if (found := _TINT_BLOCK.fullmatch(name))]
        for name in (*names, f"{slot[0]}.{slot[1]}".removeprefix("0.")):
            # Many shaders call the lone member of every block `data`; such a name says nothing.
            slots[name] = slot if slots.get(name, slot) == slot else (-1, -1)
    slots = {name: slot for name, slot in slots.items() if slot != (-1, -1)}
    attributes = attribute_names(shaders)
    for name in spec.bind:
        if name not in slots and name not in attributes:
            what = "binding or attribute" if attributes else "binding"
            raise CaseError(f'bind: {label} has no {what} "{name}"; {among(name, [*slots, *attributes])}')

    def assigned(known: Collection[str]) -> dict[Slot, tuple[str, ...]]:
        mapped = {
            slots[key]: tuple(filter(known.__contains__, names)) for key, names in spec.bind.items() if key in slots
        }
        return {slots[name]: (name,) for name in known if name in slots} | {k: v for k, v in mapped.items() if v}

    arrays, samplers = assigned(case.arrays), assigned(case.samplers)
    bound = {slot: Bound(each, arrays.get(slot, ()), samplers.get(slot, ())) for slot, each in sharing.items()}
    taken = {name for each in bound.values() for name in (*each.arrays, *each.samplers)}
    for each in bound.values():
        _check(label, each, case, taken)
    return Step(spec, shaders, bound, wire(spec, shaders, case, taken))


def _slots(shaders: Mapping[str, Shader]) -> dict[Slot, tuple[Binding, ...]]:
    sharing: dict[Slot, list[Binding]] = {}
    for shader in shaders.values():
        for each in shader.interface.bindings:
            if each.descriptor not in _NOUNS or (each.image and each.image.multisampled):
                kind = "multisampled image" if each.descriptor in _NOUNS else spoken(each.descriptor)
                raise CaseError(f"{shader.name}: {each} takes what a case cannot give: it has no {kind}")
            others = sharing.setdefault((each.set, each.binding), [])
            kinds = {each.descriptor, *(other.descriptor for other in others)}
            if len(kinds) > 1 and not kinds <= {"SAMPLER", "SAMPLED_IMAGE", "COMBINED_IMAGE_SAMPLER"}:
                both = " and ".join(f"the {spoken(one.descriptor)} {one}" for one in (others[0], each))
                raise CaseError(f"{_joined(shaders)}: {both} share a binding; give each its own")
            others.append(each)
    return {slot: tuple(sorted(each, key=lambda one: one.descriptor == "SAMPLER")) for slot, each in sharing.items()}


def _check(label: str, bound: Bound, case: Case, taken: Collection[str]) -> None:
    nouns = {name: each.noun for name, each in case.arrays.items()} | dict.fromkeys(case.samplers, "sampler")
    first, wanted = bound.bindings[0], {_NOUNS[each.descriptor]: each for each in reversed(bound.bindings)}
    for name in (*bound.arrays, *bound.samplers):
        if nouns[name] not in wanted and (nouns[name], first.descriptor) != ("sampler", "COMBINED_IMAGE_SAMPLER"):
            kind, key = spoken(first.descriptor), _NOUNS[first.descriptor]
            raise CaseError(f"{label}: {first} is a {kind}, but {name} is under `{nouns[name]}s:`, not `{key}s:`")
    for noun, binding in wanted.items():
        if not (bound.samplers if noun == "sampler" else bound.arrays):
            spare = ", ".join(name for name in nouns if nouns[name] == noun and name not in taken)
            advice = "add one of that name" + f" under `{noun}s:`" * (noun != "buffer")
            advice = f"rename one of {spare}, or map it with `bind:`" if spare else advice
            raise CaseError(f"{label}: no {noun} for {binding}; {advice}")
