"""What is seen of a test's use of Vulkan. These events reach the runner on the test's channel.

`guest/layers/witness/` writes all but the last.
"""

from dataclasses import dataclass
from typing import Literal

DEVICE_TYPE = "HARNESS_DEVICE_TYPE"  # the variable that has the witness present each device as discrete or integrated


@dataclass(frozen=True)
class InstanceMade:
    validated: bool  # whether the validation layer was loaded, and reports to the witness


@dataclass(frozen=True, kw_only=True)
class Use:
    """Work that was submitted with one module."""

    kind: Literal["dispatch", "generated"]  # device-generated commands have no stages and no shader
    stages: tuple[str, ...]
    count: int
    device: str
    sha256: str  # these three are empty for a shader that came without SPIR-V
    body: str  # the hash of what follows the execution modes
    name: str  # the module's first OpString


@dataclass(frozen=True)
class Misuse:
    """An error of the validation layer."""

    rule: str  # its VUID
    message: str


@dataclass(frozen=True)
class VulkanSought:
    """A program that was given no driver looked for one, or for the loader."""
