"""What is asked of a run with no recipe."""

from pathlib import Path
from typing import Literal

from harness.recipe.schema import Suite
from harness.store.records import Record
from harness.suites.session import Selection


class Asked(Record, frozen=True, kw_only=True):
    top: Path  # of the user's repository; else the current folder
    selection: Selection
    reach: Literal["shader", "queue", "device"] = "shader"
    device_type: Literal["discrete", "integrated"] | None = None
    validation: bool = True
    timeout: float | None = None
    cpu: tuple[str, ...] = ()  # patterns of tests that are meant to stay on the CPU

    def suite(self, name: str) -> Suite:
        """What a recipe would say."""
        return Suite(
            name=name,
            vulkan="required" if self.reach == "shader" else self.reach,
            device_type=self.device_type,
            no_validation=None if self.validation else "the run was asked not to",
            cpu=self.cpu,
        )
