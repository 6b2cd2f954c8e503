"""Finds, for each dispatch of the bad side, the one that does the same job on the good side."""

from dataclasses import replace
from difflib import SequenceMatcher

from harness.guest.protocol.capture import Capture, Dispatch
from harness.runs.shrink.case import Case, Element, Program

_MOST_MATCHED = 300


def _shape(dispatch: Dispatch) -> object:
    return tuple(
        (each.set, each.binding, each.buffer and each.buffer.size, each.image and each.image.extent)
        for each in dispatch.descriptors
    )


def counterparts(bad: Capture, good: Capture) -> dict[int, int]:
    """By position. Shaders are matched by name or bytes; those between, by what they bind; the rest, from the end."""
    keys = (lambda each: each.sources or each.module, _shape)

    def match(ours: range, theirs: range, depth: int) -> dict[int, int]:
        if depth == len(keys):
            return dict(zip(reversed(ours), reversed(theirs), strict=False))
        one, other = ([keys[depth](side.dispatches[at]) for at in part] for side, part in ((bad, ours), (good, theirs)))
        same = next(
            (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(map(len, (one, other)))
        )
        pairs = dict(zip(ours[:same], theirs[:same], strict=True))
        # The matcher's time grows with the square, so it gets only a stretch after the first that differ.
        rest = slice(same, same + _MOST_MATCHED)
        for tag, a, b, c, d in SequenceMatcher(None, one[rest], other[rest], autojunk=False).get_opcodes():
            pairs |= match(ours[rest][a:b], theirs[rest][c:d], len(keys) if tag == "equal" else depth + 1)
        return dict(zip(reversed(ours[rest.stop :]), reversed(theirs[rest.stop :]), strict=False)) | pairs

    alike = list(map(_shape, bad.dispatches)) == list(map(_shape, good.dispatches))
    return match(range(len(bad.dispatches)), range(len(good.dispatches)), len(keys) if alike else 0)


def shared_names(ours: Case, theirs: Case) -> dict[str, str]:
    """Our name for each of their buffers and images that is bound in the same place, and has the same shape."""
    pairs = [
        (other.name, own.name)
        for slot, elements in theirs.program.bound.items()
        for other, own in zip(elements, ours.program.bound.get(slot, ()), strict=False)
    ]
    addressed = ([name for name, each in case.held.items() if each.address] for case in (theirs, ours))
    return {
        other: own
        for other, own in (*pairs, *zip(*addressed, strict=False))
        if other and own
        if (theirs.held[other].shape(), theirs.held[other].dtype, theirs.held[other].format)
        == (ours.held[own].shape(), ours.held[own].dtype, ours.held[own].format)
    }


def changed_parts(ours: Program, theirs: Program) -> list[str]:
    parts = {
        "module": (ours.code, ours.entry) != (theirs.code, theirs.entry),
        "specialization constants": ours.constants != theirs.constants,
        "push constants": ours.push != theirs.push and not ours.interface.pointees,  # addresses differ in each run
        "number of workgroups": ours.groups != theirs.groups,
        "samplers": [[each.sampler for each in slot] for slot in ours.bound.values() if slot[0].sampler]
        != [[each.sampler for each in slot] for slot in theirs.bound.values() if slot[0].sampler],
    }
    return [name for name, changed in parts.items() if changed]


def with_reference(ours: Case, theirs: Case) -> Case | None:
    """Our case, in which the good side runs their program. None if that binds something which we have nothing like."""
    names = shared_names(ours, theirs)
    if not names.keys() >= theirs.held.keys():
        return None
    bound = {
        slot: tuple(Element(each.name and names[each.name], each.sampler) for each in elements)
        for slot, elements in theirs.program.bound.items()
    }
    push = ours.program.push if ours.program.interface.pointees else theirs.program.push
    return replace(ours, reference=replace(theirs.program, bound=bound, push=push))


def outputs_in_common(ours: Case, theirs: Case) -> dict[str, str]:
    """For dispatches that bind different things: our name for each output of theirs that has one of its shape."""
    mine, names = ours.outputs, {}
    for other in theirs.outputs:
        wanted = theirs.held[other].shape(), theirs.held[other].dtype
        if own := next((name for name in mine if (ours.held[name].shape(), ours.held[name].dtype) == wanted), None):
            mine.remove(own)
            names[other] = own
    return names
