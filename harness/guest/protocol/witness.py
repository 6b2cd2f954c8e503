"""What is seen of a test's use of Vulkan. These events reach the runner on the test's channel.

`guest/layers/witness/` writes all but `VulkanSought`. `Stage` and `Reach` are no events.
"""

from dataclasses import dataclass
from typing import Literal

DEVICE_TYPE = "HARNESS_DEVICE_TYPE"  # the variable that has the witness present each device as discrete or integrated


@dataclass(frozen=True)
class InstanceMade:
    validated: bool  # whether the validation layer was loaded, and reports to the witness


@dataclass(frozen=True)
class DevicesListed:
    count: int


@dataclass(frozen=True, kw_only=True)
class DevicesHeld:
    """A process has made a device, or destroyed one."""

    process: int
    device: str
    change: int  # 1 or -1


@dataclass(frozen=True)
class ProcessLeft:
    """A process that had made a device is exiting."""

    process: int


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A module, in one stage of a pipeline or as a shader object."""

    stage: str  # as in "vertex" or "closest hit"
    sha256: str  # these three are empty for a shader that came without SPIR-V
    body: str  # the hash of what follows the execution modes
    name: str  # the file that its debug information names


@dataclass(frozen=True, kw_only=True)
class Use:
    """Commands that did work with one set of modules."""

    kind: Literal["dispatch", "draw", "trace", "generated"]  # device-generated commands have no stages
    stages: tuple[Stage, ...]
    count: int
    device: str


@dataclass(frozen=True, kw_only=True)
class Submitted:
    """A queue is about to get a submission."""

    device: str
    last: tuple[Stage, ...]  # of its last command that may do work, if it has one


@dataclass(frozen=True, kw_only=True)
class Reach:
    """How far a test got, short of running a shader. The runner gathers it from the events above."""

    listed: bool = False  # it was given a list of devices
    devices: tuple[str, ...] = ()  # those that it made, or that its process held when it started
    queues: tuple[str, ...] = ()  # the devices to whose queues it submitted


@dataclass(frozen=True)
class Misuse:
    """An error of the validation layer."""

    rule: str  # its VUID
    message: str


@dataclass(frozen=True)
class VulkanSought:
    """A program that was given no driver looked for one, or for the loader."""
