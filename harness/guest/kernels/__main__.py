"""`python3 -m guest.kernels CASES.json NAME...` runs those cases on the modules of $SPIRVDIR."""

import json
import sys
from pathlib import Path

from ..vk.cases import Failure, run_cases
from ..vk.device import open_device
from ..vk.errors import Unsupported
from .case import read_case
from .run import run_case, unwitnessed


def main(path: str, names: list[str]) -> None:
    tests, device = json.loads(Path(path).read_bytes()), open_device()

    def run(name: str) -> str:
        case = read_case(tests[name])
        outcome = run_case(device, name, case, timed=case.time or bool(case.beside))
        message = f"largest error {outcome.largest_error:.2g}"
        if outcome.seconds is not None:
            message += f"; {outcome.seconds * 1000:.2f} ms"
        if case.beside:
            try:
                with unwitnessed():
                    other = run_case(device, case.beside, read_case(tests[case.beside]), timed=True)
                message += f" beside {(other.seconds or 0) * 1000:.2f} ms for {case.beside}"
            except (Failure, Unsupported):  # that case reports it, under its own name
                message += f"; no time for {case.beside}, which did not pass"
        return message

    run_cases(names, run)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
