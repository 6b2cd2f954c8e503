"""Checks that a container sees one device, and that it is the driver's."""

import msgspec

from harness.engines.protocol import Job, Limits
from harness.errors import HostError, InputError
from harness.jail.drivers import HOST, Driver, Provided
from harness.jail.guest import GUEST_MOUNT, guest_argv, read_lines
from harness.jail.jail import Jail
from harness.recipe.places import BASE_ENV
from harness.recipe.port import PREFIX
from harness.store.records import DriverRecord
from harness.suites.runners.vulkan_tools import VULKAN_ENV, vulkan_mounts

_FILE_HINT = "it runs in the test root: list the packages that its library needs under `depends.test`"


def identify(jail: Jail, driver: Driver, provided: Provided) -> DriverRecord:
    job = Job(
        root=provided.root,
        argv=guest_argv("vk.identity"),
        env={**BASE_ENV, **VULKAN_ENV, **provided.env, "LD_LIBRARY_PATH": f"{PREFIX}/lib", "VK_LOADER_DEBUG": "error"},
        mounts=(GUEST_MOUNT, *vulkan_mounts(jail, provided.root), *provided.mounts),
        limits=Limits(seconds=300, output=1 << 20),
    )
    lines: list[str] = []
    ok = jail.engine.run(job, read_lines(lines.append)).ok
    answers = [line for line in lines if line.startswith(("[{", "[]"))]
    devices = msgspec.json.decode(answers[-1], type=list[DriverRecord]) if ok and answers else []
    if problem := _problem(driver, devices):
        said = [line for line in lines if "ERROR" in line][:3] or ([] if devices else lines[-3:])
        message = "\n".join((f"the driver {driver.name} {problem}", *said))
        raise InputError(message, _FILE_HINT) if driver.manifest else HostError(message)
    return devices[0]


def _problem(driver: Driver, devices: list[DriverRecord]) -> str | None:
    if len(devices) != 1 and not (devices and driver.name == HOST):
        return f"shows {len(devices)} devices, not one"
    if not devices[0].device.startswith(driver.device):
        return f'shows the device "{devices[0].device}", which is not {driver.device}'
    lacking = [feature for feature in driver.features if feature not in devices[0].features]
    return f"lacks {', '.join(lacking)}" if lacking else None
