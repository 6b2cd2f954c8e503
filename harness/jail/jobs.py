"""The harness's own small jobs in a root, such as a call of apt or a compiler, whose output is wanted whole."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from harness.engines.protocol import Engine, Exit, Job, Output

Log = Callable[[str], None]
ENV = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "LC_ALL": "C.UTF-8",
    "DEBIAN_FRONTEND": "noninteractive",
    "HOME": "/tmp",
}
T = TypeVar("T")


class Said(NamedTuple):
    ended: Exit
    lines: list[str]


def run_for_lines(engine: Engine, job: Job) -> Said:
    return Said(*with_lines(lambda output: engine.run(job, output)))


def with_lines(run: Callable[[Output], T]) -> tuple[T, list[str]]:
    """The result, and every line that was printed: also a last one with no line feed."""
    printed = bytearray()
    result = run(printed.extend)
    return result, printed.decode(errors="replace").removesuffix("\n").split("\n") if printed else []
