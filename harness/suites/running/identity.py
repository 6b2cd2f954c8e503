"""Checks that a container sees one device, and that it is the driver's."""

from contextlib import suppress

from harness.engines.protocol import Job, Limits
from harness.errors import HostError, InputError
from harness.guest.protocol.devices import Describe, Described
from harness.guest.protocol.wire import Refusal
from harness.jail.drivers import HOST, Driver, Provided
from harness.jail.guest import Answers, call_guest
from harness.jail.jail import Jail
from harness.recipe.places import BASE_ENV
from harness.recipe.port import PREFIX
from harness.store.records import DriverRecord
from harness.suites.runners.vulkan_tools import VULKAN_ENV, vulkan_mounts

_FILE_HINT = "it runs in the test root: list the packages that its library needs under `depends.test`"


def identify(jail: Jail, driver: Driver, provided: Provided) -> DriverRecord:
    return record_of(describe(jail, driver, provided)[0])


def record_of(found: Described) -> DriverRecord:
    return DriverRecord(
        name=found.name,
        device=found.device,
        version=found.version,
        api_version=found.api_version,
        subgroup_size=found.subgroup_size,
        features=tuple(name for name, present in found.features.items() if present),
    )


def describe(jail: Jail, driver: Driver, provided: Provided) -> list[Described]:
    """Only the host's driver may show more than one device."""
    job = Job(
        root=provided.root,
        argv=(),
        env={**BASE_ENV, **VULKAN_ENV, **provided.env, "LD_LIBRARY_PATH": f"{PREFIX}/lib", "VK_LOADER_DEBUG": "error"},
        mounts=(*vulkan_mounts(jail, provided.root), *provided.mounts),
        limits=Limits(seconds=300, output=1 << 20),
    )
    lines: list[str] = []
    devices: list[Described] = []
    answers, ok = Answers([Described], devices.append, lines.append), False
    with suppress(Refusal):
        ok = call_guest(jail.engine, jail.cache, job, "vk.identity", Describe(), answers).ok
    devices = devices if ok else []
    if problem := problem_of(driver, devices):
        said = [line for line in lines if "ERROR" in line][:3] or ([] if devices else lines[-3:])
        message = "\n".join((f"the driver {driver.name} {problem}", *said))
        raise InputError(message, _FILE_HINT) if driver.manifest else HostError(message)
    return devices


def problem_of(driver: Driver, devices: list[Described]) -> str | None:
    if len(devices) != 1 and not (devices and driver.name == HOST):
        return f"shows {len(devices)} devices, not one"
    if not devices[0].device.startswith(driver.device):
        return f'shows the device "{devices[0].device}", which is not {driver.device}'
    lacking = [feature for feature in driver.features if not devices[0].features.get(feature)]
    return f"lacks {', '.join(lacking)}" if lacking else None
