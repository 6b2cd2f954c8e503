"""What a case's buffers and images hold, where that is little enough to be told in a line."""

import numpy as np

from harness.guest.protocol.capture import BufferRange
from harness.runs.shrink.standalone.buffers import element_type
from harness.runs.shrink.standalone.elements import reading_of
from harness.runs.shrink.standalone.fault import Fault, Output


def few_inputs(fault: Fault, most: int) -> list[str]:
    """Each element that is not zero, as `name[index] = value`. Empty if there are more, or a type is unclear."""
    dispatch, found = fault.dispatch, list[str]()
    bound = (each.buffer or each.image for each in dispatch.descriptors)
    for resource in dict.fromkeys(filter(None, (*bound, *dispatch.addressed))):
        if not any(data := fault.blobs[resource.before]):
            continue
        dtype = element_type(fault, [resource]) if isinstance(resource, BufferRange) else ""
        if not dtype and not resource.format:
            return []
        values = reading_of(Output(of=resource, expected=data, dtype=dtype)).values(data)
        if len(found) + len(places := np.flatnonzero(values)) > most:
            return []
        found += (f"{fault.name_of(resource)}[{at}] = {values[at]!s}" for at in places)
    return found
