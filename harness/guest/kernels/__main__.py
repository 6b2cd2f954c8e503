"""`python3 -m guest.kernels CASES.json NAME...` runs those cases on the modules of $SPIRVDIR."""

import os
import sys
from typing import Any

from ..module.errors import BadModule
from ..protocol.checks import VARIATION
from ..protocol.kernels import Case
from ..protocol.wire import build, read_request
from ..vk.cases import Failure, run_cases
from ..vk.device import open_devices
from ..vk.errors import Unsupported
from .run import run_case, unwitnessed


def main(path: str, names: list[str]) -> None:
    # A batch is a few tests of thousands, so only those are given their types.
    tests, devices = read_request(dict[str, Any], path), open_devices()

    def run(name: str) -> str:
        case = build(Case, tests[name])
        timed = bool(case.time or case.beside) and VARIATION not in os.environ  # nobody reads a second run's times
        outcome = run_case(devices, name, case, timed=timed)
        error = outcome.largest_error
        message = "made its pictures" if error is None else f"largest error {error:.2g}"
        if outcome.seconds is not None:
            message += f"; {outcome.seconds * 1000:.2f} ms"
        if case.beside and timed:
            try:
                with unwitnessed():
                    other = run_case(devices, case.beside, build(Case, tests[case.beside]), timed=True)
                message += f" beside {(other.seconds or 0) * 1000:.2f} ms for {case.beside}"
            except (Failure, BadModule, Unsupported):  # that case reports it, under its own name
                message += f"; no time for {case.beside}, which did not pass"
        return message

    run_cases(names, run)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
