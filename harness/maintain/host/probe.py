"""Runs the probe on a driver in its root, or on the host's own."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.guest.probe.scenarios import SCENARIOS
from harness.jail.apt import Log
from harness.jail.drivers import Driver, plan_driver, provide
from harness.jail.guest import GUEST_MOUNT, guest_argv
from harness.jail.jail import Jail
from harness.recipe.places import BASE_ENV
from harness.store.records import Record
from harness.suites.runners.vulkan_tools import PACKAGES, vulkan_mounts
from harness.suites.running.identity import identify

TIME_LIMIT = 600
# Runs the probe with these modules and arguments, and gives all that it printed.
Launch = Callable[[Path | None, Sequence[str]], str]


class Rate(Record, frozen=True, kw_only=True):
    name: str
    unit: str
    status: Literal["ok", "unsupported", "not compiled", "failed"]
    value: float | None = None
    reason: str = ""


class Device(Record, frozen=True, kw_only=True):
    name: str
    device: str
    kind: str
    version: str
    api_version: str
    subgroup_size: int
    limits: dict[str, int]
    features: dict[str, bool]
    matrix_shapes: tuple[str, ...]
    peak: tuple[Rate, ...] = ()


def in_jail(jail: Jail, driver: Driver, log: Log) -> Launch:
    provided = provide(jail, plan_driver(jail, driver, jail.resolve(PACKAGES)), log)
    identify(jail, driver, provided)

    def launch(modules: Path | None, args: Sequence[str]) -> str:
        own = (Mount(modules, "/mnt/modules"),) if modules else ()
        job = Job(
            root=provided.root,
            argv=guest_argv("probe", *(mount.target for mount in own), *args),
            env=BASE_ENV | provided.env,
            mounts=(GUEST_MOUNT, *vulkan_mounts(jail, provided.root), *provided.mounts, *own),
            limits=Limits(silence=TIME_LIMIT),
        )
        said = bytearray()
        jail.engine.run(job, said.extend)
        return said.decode(errors="replace")

    return launch


def on_host(manifest: str | None = None) -> Launch:
    def launch(modules: Path | None, args: Sequence[str]) -> str:
        argv = [sys.executable, "-m", "harness.guest.probe", *([str(modules)] if modules else []), *args]
        env = os.environ | ({"VK_DRIVER_FILES": manifest, "VK_ICD_FILENAMES": manifest} if manifest else {})
        try:
            said = subprocess.run(
                argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=TIME_LIMIT
            ).stdout
        except subprocess.TimeoutExpired as expired:
            said = expired.stdout or b""
        return said.decode(errors="replace")

    return launch


def devices(launch: Launch) -> list[Device]:
    lines = launch(None, ()).splitlines()
    if found := [msgspec.json.decode(line, type=Device) for line in lines if line.startswith('{"name"')]:
        return found
    hint = "install the Vulkan loader (libvulkan1) and a driver, or leave out --engine none"
    raise HostError("no Vulkan device is visible" + "".join(f": {line}" for line in lines[-1:]), hint)


def rates(launch: Launch, modules: Path, device: int, names: Sequence[str]) -> Iterator[Rate]:
    """A driver that dies costs the one scenario."""
    pending = list(names)
    while pending:
        lines = launch(modules, (str(device), *pending)).splitlines()
        results = [msgspec.json.decode(line, type=Rate) for line in lines if line.startswith('{"name"')]
        yield from results
        if pending := pending[len(results) :]:
            name, last = pending.pop(0), "".join(f": {line}" for line in lines[-1:] if not line.startswith("{"))
            yield Rate(
                name=name, unit=SCENARIOS[name].unit, status="failed", reason=f"the driver crashed or hung{last}"
            )


class ProcessorLimit(Record, frozen=True, kw_only=True):
    gflops: float
    method: str


def processor_limit() -> ProcessorLimit | None:
    """The most fp32 operations that the processor can do, with two multiply-add units on each core."""
    with suppress(OSError, ValueError):
        text = Path("/proc/cpuinfo").read_text()
        flags = set(text.split())
        lanes = 16 if "avx512f" in flags else 8 if "avx" in flags else 4
        boost = Path("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq")
        clocks = [float(boost.read_text()) / 1000] if boost.exists() else re.findall(r"cpu MHz\s*: ([\d.]+)", text)
        cores, ghz = len(os.sched_getaffinity(0)), max(map(float, clocks)) / 1000
        method = f"{cores} cores x {ghz:.2f} GHz x {lanes} lanes x 2 units x 2 operations"
        return ProcessorLimit(gflops=cores * ghz * lanes * 4, method=method)
    return None
