"""`guest.limits PROFILE [DEBUG_MODULES]` answers the questions of layers/profile/shaders.c until its input ends."""

import dataclasses
import json
import struct
import sys
from contextlib import suppress

from ..module.errors import BadModule
from .excess import excesses, read_limits

_LENGTH = struct.Struct("Q")
_MAP_ENTRY = struct.Struct("IIN")  # VkSpecializationMapEntry


def _part() -> bytes:
    head = sys.stdin.buffer.read(_LENGTH.size)
    if len(head) < _LENGTH.size:
        sys.exit()
    return sys.stdin.buffer.read(*_LENGTH.unpack(head))


def main(profile: str, twins: str | None = None) -> None:
    limits = read_limits(profile)
    while True:
        code, entry, entries, data = _part(), _part(), _part(), _part()
        constants = {id: data[offset : offset + size] for id, offset, size in _MAP_ENTRY.iter_unpack(entries)}
        with suppress(BadModule):  # the validation layer judges it all the same, and its finding has no line
            for found in excesses(code, entry.decode(errors="replace"), constants, limits, twins):
                print(json.dumps(dataclasses.asdict(found))[1:-1])
        print(flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
