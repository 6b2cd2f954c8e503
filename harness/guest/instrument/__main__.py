"""`guest.instrument OUTPUT MODEL ENTRY CHECKS VARIATION` instruments the module on its standard input."""

import json
import os
import sys
from pathlib import Path

from ..protocol.checks import FAULTS, LINES
from .assemble import Request, instrument


def _write(path: str, data: bytes) -> None:
    """Processes of other tests may want the same file at the same time."""
    draft = Path(f"{path}.{os.urandom(8).hex()}")
    draft.write_bytes(data)
    draft.replace(path)


def main(output: str, model: str, entry: str, checks: str, variation: str) -> None:
    code = sys.stdin.buffer.read()
    request = Request(model=int(model), entry=entry, checks=set(filter(None, checks.split(","))), variation=variation)
    made = instrument(code, request)
    if LINES in request.checks:
        _write(f"{output}.json", json.dumps(made.marks, default=vars).encode())
    if FAULTS in request.checks:
        _write(f"{output}.spv", code)
    _write(output, made.packed)


if __name__ == "__main__":
    main(*sys.argv[1:])
