"""Which buffer feeds each input of a vertex shader, and which image takes each output of a fragment shader."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ..module.interface import Array, Scalar, Varying
from ..protocol.kernels import Case, StepSpec
from .scope import CaseError
from .shaders import Shader


@dataclass(frozen=True)
class Port:
    """An input or an output, as the vectors that its locations hold."""

    name: str
    location: int
    columns: int
    lanes: int
    dtype: str
    mask: int  # its components

    def __str__(self) -> str:
        return f"{self.name} (location {self.location})" if self.name else f"location {self.location}"

    @property
    def names(self) -> tuple[str, ...]:
        """HLSL and Slang put the name of a structure first."""
        return self.name.rpartition(".")[2], self.name, f"location {self.location}"


@dataclass(frozen=True)
class Wiring:
    attributes: dict[Port, str]
    targets: dict[Port, str]


def _port(varying: Varying) -> Port:
    kind, columns, lanes = varying.type, 1, 1
    while isinstance(kind, Array):
        columns, lanes = (columns, kind.count or 1) if kind.vector else (columns * (kind.count or 1), 1)
        kind = kind.element
    if not isinstance(kind, Scalar):
        raise CaseError(f"{varying.name} (location {varying.location}) is a structure, which a case cannot connect")
    mask = (1 << lanes) - 1 << varying.component
    return Port(varying.name, varying.location, columns, lanes, kind.dtype, mask)


def _inputs(shaders: Mapping[str, Shader]) -> list[Port]:
    return list(map(_port, shaders["vertex"].interface.inputs)) if "vertex" in shaders else []


def _outputs(shaders: Mapping[str, Shader]) -> list[Port]:
    """One for each location."""
    found: dict[int, Port] = {}
    for port in map(_port, shaders["fragment"].interface.outputs if "fragment" in shaders else ()):
        for index in range(port.columns):
            location, name = port.location + index, port.name + f"[{index}]" * (port.columns > 1)
            mask = port.mask | (found[location].mask if location in found else 0)
            found[location] = Port(name, location, 1, mask.bit_length(), port.dtype, mask)
    return list(found.values())


def attribute_names(shaders: Mapping[str, Shader]) -> list[str]:
    return [name for port in _inputs(shaders) for name in port.names if name]


def wire(spec: StepSpec, shaders: Mapping[str, Shader], case: Case, taken: Collection[str]) -> Wiring:
    """`taken` are the names that the step's descriptors have."""
    if spec.draw is None:
        return Wiring({}, {})
    depth = [spec.draw.depth.image] if spec.draw.depth else []
    targets = dict(_targets(spec.draw.targets, shaders, case, {*taken, *depth}))
    drawn = [*targets.values(), *depth]
    for name in drawn:
        if name in taken or drawn.count(name) > 1:
            raise CaseError(f"one draw uses the image {name} as a target and in another way too; that needs two images")
    return Wiring(dict(_attributes(spec, shaders, case)), targets)


def _attributes(spec: StepSpec, shaders: Mapping[str, Shader], case: Case) -> Iterator[tuple[Port, str]]:
    for port in _inputs(shaders):
        label = shaders["vertex"].name
        mapped = next((spec.bind[name] for name in port.names if name in spec.bind), None)
        names = mapped or [name for name in port.names if name in case.arrays][:1]
        if not names:
            advice = f"add one of that name, or map one with `bind: {{location {port.location}: NAME}}`"
            raise CaseError(f"{label}: no buffer for the attribute {port}; {advice}")
        if len(names) > 1 or names[0] not in case.arrays or case.arrays[names[0]].is_image:
            raise CaseError(f"{label}: the attribute {port} takes one of the `buffers:`, not {', '.join(names)}")
        if not port.mask & 1:
            raise CaseError(f"{label}: the attribute {port} has a `component`; a case gives each its own location")
        yield port, names[0]


def _targets(
    given: tuple[str, ...], shaders: Mapping[str, Shader], case: Case, taken: Collection[str]
) -> Iterator[tuple[Port, str]]:
    ports, label = _outputs(shaders), shaders["fragment"].name if "fragment" in shaders else ""
    if given:
        if len(given) != len(ports):
            outputs = ", ".join(map(str, ports)) or "none"
            raise CaseError(f"`targets` has {', '.join(given)}, but the outputs of {label} are {outputs}")
        yield from zip(ports, given, strict=True)
        return
    spare = [name for name, each in case.arrays.items() if each.is_image and name not in taken and name.isidentifier()]
    for port in ports:
        names = [name for name in port.names if name in spare] or (spare if len(ports) == len(spare) == 1 else [])
        if not names:
            advice = "add one of that name under `images:`, or list the images in `targets:`"
            raise CaseError(f"{label}: no image for the output {port}; {advice}")
        yield port, names[0]
