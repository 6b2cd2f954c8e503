"""What the steps of a case do with each buffer and image. Its type, its format and its kind follow from that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..module.interface import Array, Block, ImageType, Member, Scalar
from ..module.stores import sampled_pairs, written_variables
from ..module.tables.grammar import Dim
from ..protocol.kernels import Case, SamplerSpec
from .addresses import pointed_at
from .scope import CaseError, among
from .steps import Step

_COMBINED = "COMBINED_IMAGE_SAMPLER"
_NO_BLOCK = Block(())


@dataclass(frozen=True)
class Use:
    role: str  # a descriptor's type, or attribute, indices, address, target or depth
    label: str
    block: Block = _NO_BLOCK
    image: ImageType | None = None
    written: bool = False
    samplers: tuple[SamplerSpec, ...] = ()
    lanes: int = 0  # of a fragment shader's output
    beside: str | None = None  # for depth, a target of the same size
    compare: str = ""  # for depth
    pointees: Mapping[int, Block] = field(default_factory=dict)  # of the module that declares `block`


def find_uses(steps: Sequence[Step], case: Case) -> dict[str, list[Use]]:
    """Each has one. If nothing else uses a buffer, an expression may yet take its address."""
    uses: dict[str, list[Use]] = defaultdict(list)
    for step in steps:
        for name, use in (*_descriptors(step, case), *_drawn(step)):
            uses[name].append(use)
    buffers = [name for name, each in case.arrays.items() if not each.is_image]
    interfaces = [(each.interface, step.spec.push) for step in steps for each in step.shaders.values()]
    pending = [(each.push, push, each.pointees) for each, push in interfaces]
    pending += [(found[0].block, case.arrays[name].members, found[0].pointees) for name, found in uses.items()]
    for block, value, pointees in pending:
        for name, member, pointer in pointed_at(block, value, buffers):
            if pointer in pointees:
                if name not in uses:
                    pending.append((pointees[pointer], case.arrays[name].members, pointees))
                uses[name].append(Use("address", f"what {member} points to", pointees[pointer], pointees=pointees))
    blocks = [block for each, _ in interfaces for block in each.pointees.values()]
    for name in (name for name in case.arrays if name not in uses):
        if not blocks or name not in buffers:
            raise unused(name, steps)
        uses[name].append(Use("address", "the memory behind its addresses", _likely(blocks, case.arrays[name].members)))
    _check_samplers(steps, case, uses)
    return dict(uses)


def unused(name: str, steps: Sequence[Step]) -> CaseError:
    known = [name for step in steps for each in step.bound.values() for one in each.bindings for name in one.names]
    known += [port.names[0] for step in steps for port in (*step.wiring.attributes, *step.wiring.targets)]
    what = "binding, attribute or output" if any(step.spec.draw for step in steps) else "binding"
    return CaseError(f'the module has no {what} "{name}"; {among(name, filter(None, known))}')


def _likely(blocks: Sequence[Block], members: object) -> Block:
    """The one with these members; or else all in one, which at least tells whether they agree on a type."""
    names = set(members) if isinstance(members, dict) else None
    fitting = (each for each in blocks if {member.name for member in each.members} == names)
    return next(fitting, Block(tuple(member for each in dict.fromkeys(blocks) for member in each.members)))


def _descriptors(step: Step, case: Case) -> Iterator[tuple[str, Use]]:
    for shader in step.shaders.values():
        written, pairs = written_variables(shader.module), sampled_pairs(shader.module)
        bound = {each.variable: step.bound[each.set, each.binding] for each in shader.interface.bindings}
        for each in (each for each in shader.interface.bindings if each.descriptor != "SAMPLER"):
            slot = bound[each.variable]
            paired = [bound[sampler] for image, sampler in pairs if image == each.variable and sampler in bound]
            separate = tuple(case.samplers[name] for other in (slot, *paired) for name in other.samplers)
            # A store to an array of descriptors may be meant for only some of them.
            specs = [case.arrays[name] for name in slot.arrays]
            stored = each.variable in written and not any(one.checked or one.golden or one.scratch for one in specs)
            for name in slot.arrays:
                own = (case.arrays[name].sampler or SamplerSpec(),) if slot.descriptor == _COMBINED else ()
                writes, pointees = (
                    each.write_only or stored or (each.variable in written and len(specs) == 1),
                    shader.interface.pointees,
                )
                use = Use(
                    each.descriptor, str(each), each.block, each.image, writes, separate or own, pointees=pointees
                )
                yield name, use


def _drawn(step: Step) -> Iterator[tuple[str, Use]]:
    if not (draw := step.spec.draw):
        return
    for port, name in step.wiring.attributes.items():
        yield name, Use("attribute", f"the attribute {port}", _of(port.dtype))
    if draw.indices:
        yield draw.indices, Use("indices", "the indices", _of("uint32"))
    for port, name in step.wiring.targets.items():
        yield name, Use("target", f"the output {port}", image=_flat(port.dtype), written=True, lanes=port.lanes)
    if depth := draw.depth:
        beside = next(iter(step.wiring.targets.values()), None)
        use = Use("depth", "`depth`", image=_flat("float32"), written=depth.write, beside=beside, compare=depth.compare)
        yield depth.image, use


def _of(dtype: str) -> Block:
    return Block((Member("", 0, Array(Scalar(dtype, 1), None, 1)),))


def _flat(dtype: str) -> ImageType:
    return ImageType(Dim.Dim2D, arrayed=False, multisampled=False, depth=False, format=0, dtype=dtype)


def _check_samplers(steps: Sequence[Step], case: Case, uses: Mapping[str, list[Use]]) -> None:
    """A key that does nothing would leave the case testing something else than it says."""
    bound = [each for step in steps for each in step.bound.values()]
    for name in (name for name in case.samplers if not any(name in each.samplers for each in bound)):
        raise unused(name, steps)
    for name, spec in case.arrays.items():
        roles = {use.role for use in uses[name]}
        if spec.sampler and not any(name in b.arrays and b.descriptor == _COMBINED and not b.samplers for b in bound):
            why = "its sampler is a separate one, under `samplers:`" if "SAMPLED_IMAGE" in roles else "nothing uses it"
            raise CaseError(f"{name} has a `sampler`, but {why}")
        if spec.per_instance and "attribute" not in roles:
            raise CaseError(f"{name} has `per_instance`, but it is no vertex attribute")
        if spec.count is not None and (single := [use for use in uses[name] if use.role.islower()]):
            raise CaseError(f"{name} has a `count`, which is for an array of descriptors, not for {single[0].label}")
