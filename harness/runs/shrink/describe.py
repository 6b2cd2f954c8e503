"""The final case in the terms of those who show it: the record, the program and the bug report."""

import math
from dataclasses import replace

import numpy as np

from harness.guest.protocol.capture import BufferRange, Constant, Descriptor, Dispatch
from harness.runs.shrink.benches import Bench
from harness.runs.shrink.case import Held
from harness.runs.shrink.port import as_written, tolerances
from harness.runs.shrink.result import MEASURES, Shrunk, Sizes, WrongElement
from harness.runs.shrink.search import Shown
from harness.runs.shrink.standalone import facts
from harness.runs.shrink.standalone.fault import Fault, Output, Resource
from harness.store.records import DriverRecord

_MODULE = "the module"  # no buffer has this name


def sizes_of(shown: Shown, *, as_bound: bool = False) -> Sizes:
    """`as_bound` leaves out the zeros that were added to the test's buffers."""
    program, used = shown.case.program, shown.case.used.values()
    return Sizes(
        workgroups=math.prod(program.groups),
        invocations=math.prod((*program.groups, *program.interface.local_size)),
        bytes=sum(len(data) for each in used for data in (each.data[: each.own if as_bound else None], *each.levels)),
        nonzero=sum(int(np.count_nonzero(each.seen())) for each in used),
        instructions=program.instructions,
    )


def wrong_element(shown: Shown) -> WrongElement | None:
    if not (difference := shown.difference):
        return None
    at, held = difference.worst, replace(shown.case.held[difference.name], dtype=difference.dtype)
    return WrongElement(
        name=difference.name,
        index=tuple(map(int, np.unravel_index(difference.elements[at], held.shape()))),
        got=str(difference.got[at]),
        expected=str(difference.expected[at]),
        tolerance=str(difference.tolerance),
    )


def _resource(number: int, name: str, held: Held) -> Resource:
    if held.image:
        return replace(held.image, image=number, first_level=0, first_layer=0, before=name, after=None)
    format = held.format.vulkan if held.format else None
    return BufferRange(memory=number, offset=0, size=len(held.data), before=name, format=format, address=held.address)


def fault_of(shown: Shown, result: Shrunk, assembly: str, share: float | None, hang: float) -> Fault:
    case, program = as_written(shown), shown.case.program
    resources = {name: _resource(number, name, held) for number, (name, held) in enumerate(case.used.items())}
    descriptors = []
    for slot, bindings in program.slots.items():
        for index, element in enumerate(program.bound[slot]):
            resource = resources.get(element.name or "")
            descriptors.append(
                Descriptor(
                    set=slot[0],
                    binding=slot[1],
                    element=index,
                    type="COMBINED_IMAGE_SAMPLER" if resource and element.sampler else bindings[0].descriptor,
                    buffer=resource if isinstance(resource, BufferRange) else None,
                    image=None if isinstance(resource, BufferRange) else resource,
                    sampler=element.sampler,
                )
            )
    declared = {each.id for each in program.interface.constants}
    dispatch = Dispatch(
        module=_MODULE,
        sources=result.shaders,
        entry=program.entry,
        constants=tuple(Constant(id, data.hex()) for id, data in program.constants.items() if id in declared),
        push=program.push.ljust(size := -(-program.interface.push.size // 4) * 4, b"\0")[:size].hex(),
        groups=program.groups,
        descriptors=tuple(descriptors),
        addressed=tuple(each for each in resources.values() if isinstance(each, BufferRange) and each.address),
    )
    outputs = tuple(
        Output(
            of=resources[name],
            expected=shown.expected[name] + b"".join(case.held[name].levels),
            got=shown.got[name] + b"".join(case.held[name].levels),
            dtype=case.held[name].dtype,
            tolerance=tolerance,
            name=name,
        )
        for name, tolerance in (tolerances(shown, share) if shown.difference else {}).items()
    )
    blobs = {_MODULE: program.code, **{name: b"".join((each.data, *each.levels)) for name, each in case.used.items()}}
    fault = Fault(dispatch=dispatch, blobs=blobs, outputs=outputs, disassembly=assembly)
    return replace(
        fault, symptom=result.symptom or "differs", seconds=hang if shown.how.end == "hung" else fault.seconds
    )


def side_facts(bench: Bench, known: list[DriverRecord], *, between_builds: bool) -> facts.Side:
    side, port = bench.side, bench.side.port
    driver = next((each for each in (*known, *port.drivers) if each.name == side.driver), DriverRecord(name=""))
    return facts.Side(
        driver=side.driver,
        device=driver.device,
        version=driver.version,
        api_version=driver.api_version,
        packages=bench.packages,
        env=bench.env,
        build=port.version + f", as built in run {side.run.id}" * between_builds,
        commit=(port.checkout.commit or "") if port.checkout else "",
    )


def cuts_of(result: Shrunk) -> tuple[facts.Cut, ...]:
    sizes = (facts.Cut(what, getattr(result.before, key), getattr(result.after, key)) for key, what in MEASURES.items())
    return facts.Cut("dispatches", result.dispatches, 1), *sizes
