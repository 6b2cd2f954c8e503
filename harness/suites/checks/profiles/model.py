"""What a profile says of a device. The program sees only what both the profile and the driver offer."""

from typing import Annotated

from msgspec import Meta, Struct, field

PROFILE_FORMAT = 1
Number = int | float
_Whole = Annotated[int, Meta(ge=0)]


class Memory(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Sizes are in bytes, and None leaves the driver's."""

    separate: bool = False  # the device's own memory cannot be mapped, and the host's lies in another heap
    device_heap: _Whole | None = None
    host_heap: _Whole | None = None
    window: _Whole = 0  # the size of a third heap, which is the device's and can be mapped


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """None leaves all that the driver has."""

    profile_format: int = PROFILE_FORMAT
    name: str
    api_version: tuple[Annotated[int, Meta(ge=1, le=1)], Annotated[int, Meta(ge=0, le=1023)]]
    limits: dict[str, Number | tuple[Number, ...]] = field(default_factory=dict)
    features: tuple[str, ...] | None = None
    extensions: tuple[str, ...] | None = None
    # Each VkFormat that it has, then its features with linear tiling, with optimal tiling, and in a buffer.
    formats: tuple[tuple[_Whole, _Whole, _Whole, _Whole], ...] | None = None
    memory: Memory = Memory()
