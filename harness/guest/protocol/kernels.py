"""The request of the `kernels` program: each test's `Case` by name, checked for form.

Text in a value of the type `Any` is an expression, which only the program in the container evaluates.
"""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class BufferSpec:
    type: str | None = None
    shape: Any = None
    random: Any = None
    values: Any = None
    file: str | None = None
    make: str | None = None
    members: Any = None
    scratch: bool = False
    expect: Any = None
    expect_file: str | None = None
    tolerance: dict[str, Any] | None = None
    trivial: str | None = None  # why it is meant that its check says little

    @property
    def checked(self) -> bool:
        return self.expect is not None or self.expect_file is not None

    @property
    def poisoned(self) -> bool:
        """An output with no content of its own."""
        sources = (self.random, self.values, self.file, self.make, self.members)
        return (self.checked or self.scratch) and all(source is None for source in sources)


@dataclass(frozen=True)
class StepSpec:
    module: str
    bind: dict[str, str] = field(default_factory=dict)
    push: Any = None
    spec: Any = None
    threads: Any = None
    groups: Any = None


@dataclass(frozen=True)
class Case:
    where: str
    python: str | None
    beside: str | None
    variables: dict[str, Any]
    let: dict[str, Any]
    buffers: dict[str, BufferSpec]
    steps: tuple[StepSpec, ...]
    seed: int
    tolerance: dict[str, Any]
    drivers: dict[str, str]
    time: bool
