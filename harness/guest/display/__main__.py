"""`guest.display KIND COMMAND...` runs a command with a display."""

import os
import signal
import subprocess
import sys

from ..protocol.wire import Refusal
from .running import display


def main(kind: str, *argv: str) -> int:
    signal.signal(signal.SIGINT, lambda *_: None)  # it is meant for the command
    try:
        with display(kind) as variables:
            code = subprocess.call(argv, env=os.environ | variables)
    except Refusal as refusal:
        print(f"The suite cannot run: {refusal}", file=sys.stderr)
        return 1
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
