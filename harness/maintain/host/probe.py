"""Describes and measures drivers, each in its root, or the host's own."""

import dataclasses
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from harness.engines.protocol import Exit, Job, Limits, Mount
from harness.errors import HostError, InputError
from harness.guest.probe.scenarios import SCENARIOS
from harness.guest.protocol.devices import Describe, Described, Measure, Rate
from harness.guest.protocol.wire import Refusal
from harness.jail.drivers import HOST, SOFTWARE, Driver, choose_drivers, plan_driver, provide
from harness.jail.guest import Answers, call_guest
from harness.jail.jail import Jail
from harness.recipe.places import BASE_ENV
from harness.spirv.on_host import call_on_host
from harness.spirv.probe_modules import probe_modules
from harness.store.probe_record import ProbedDevice, ProbeRecord, ProcessorLimit
from harness.suites.runners.vulkan_tools import PACKAGES, vulkan_mounts
from harness.suites.running.identity import describe
from harness.text import suggest

TIME_LIMIT = 600


class ProbePlan(Struct, frozen=True, kw_only=True):
    drivers: tuple[Driver, ...]
    scenarios: tuple[str, ...]
    on_host: bool  # the host's own loader and drivers, with nothing installed
    engine: str  # of the jail that `probe` must be given


def plan_probe(
    engine: str, drivers: Sequence[str] = (), driver_files: Sequence[str] = (), peak: Sequence[str] | None = None
) -> ProbePlan:
    """`peak` names the scenarios to measure: all if it is empty, and none if it is None."""
    for name in peak or ():
        if name not in SCENARIOS:
            raise InputError(f'unknown scenario "{name}"', suggest(name, SCENARIOS))
    on_host = engine == "none" and set(drivers) <= {HOST}
    return ProbePlan(
        drivers=tuple(choose_drivers(drivers or (() if driver_files else SOFTWARE), driver_files)),
        scenarios=() if peak is None else tuple(peak or SCENARIOS),
        on_host=on_host,
        engine="auto" if on_host else engine,  # for the shader compiler alone, if the host has none
    )


def probe(jail: Jail, plan: ProbePlan, log: Callable[[str], None]) -> ProbeRecord:
    places: list[Place]
    if plan.on_host:
        manifests = [os.path.abspath(driver.file) for driver in plan.drivers if driver.file]
        places = [_OnHost(jail, manifest, log) for manifest in manifests or [""]]
    else:
        places = [_InJail(jail, driver, log) for driver in plan.drivers]
    found = []
    for place in places:
        for number, device in enumerate(place.devices()):
            if plan.scenarios:
                log(f"Measuring {device.device}")
            found.append(ProbedDevice(**vars(device), peak=measure_all(place, number, plan.scenarios)))
    return ProbeRecord(drivers=tuple(found), processor_limit=processor_limit())


class Place(Protocol):
    """Where a driver runs."""

    def devices(self) -> list[Described]: ...

    def modules(self, *, newer: bool) -> Path: ...

    def measure(self, device: int, scenarios: tuple[str, ...], modules: Path, answers: Answers) -> Exit: ...


class _InJail:
    def __init__(self, jail: Jail, driver: Driver, log: Callable[[str], None]) -> None:
        self._jail, self._driver, self._log = jail, driver, log
        self._provided = provide(jail, plan_driver(jail, driver, jail.resolve(PACKAGES)), log)

    def devices(self) -> list[Described]:
        return describe(self._jail, self._driver, self._provided)

    def modules(self, *, newer: bool) -> Path:
        return probe_modules(self._jail, self._log, newer=newer)

    def measure(self, device: int, scenarios: tuple[str, ...], modules: Path, answers: Answers) -> Exit:
        jail, provided = self._jail, self._provided
        mount = Mount(modules, "/mnt/modules")
        job = Job(
            root=provided.root,
            argv=(),
            env=BASE_ENV | provided.env,
            mounts=(*vulkan_mounts(jail, provided.root), *provided.mounts, mount),
            limits=Limits(silence=TIME_LIMIT),
        )
        request = Measure(modules=mount.target, device=device, scenarios=scenarios)
        return call_guest(jail.engine, jail.cache, job, "probe", request, answers)


class _OnHost:
    def __init__(self, jail: Jail, manifest: str, log: Callable[[str], None]) -> None:
        self._jail, self._log = jail, log
        self._env = {"VK_DRIVER_FILES": manifest, "VK_ICD_FILENAMES": manifest} if manifest else {}

    def devices(self) -> list[Described]:
        found: list[Described] = []
        said: list[str] = []
        with suppress(Refusal):
            if self._call("vk.identity", Describe(), Answers([Described], found.append, said.append)).ok and found:
                return found
        hint = "install the Vulkan loader (libvulkan1) and a driver, or leave out --engine none"
        raise HostError(": ".join(["no Vulkan device is visible", *said[-1:]]), hint)

    def modules(self, *, newer: bool) -> Path:
        try:
            return probe_modules(self._jail, self._log, newer=newer, on_host=True)
        except HostError:
            return probe_modules(self._jail, self._log, newer=newer)

    def measure(self, device: int, scenarios: tuple[str, ...], modules: Path, answers: Answers) -> Exit:
        return self._call("probe", Measure(modules=str(modules), device=device, scenarios=scenarios), answers)

    def _call(self, program: str, request: object, answers: Answers) -> Exit:
        return call_on_host(self._jail.cache, program, request, answers, seconds=TIME_LIMIT, env=self._env)


def measure_all(place: Place, device: int, scenarios: tuple[str, ...]) -> tuple[Rate, ...]:
    """The newer compiler is fetched only for a driver that turns out to have the newer types."""
    if not scenarios:
        return ()
    rates = {rate.name: rate for rate in measure_each(place, device, scenarios, place.modules(newer=False))}
    if late := tuple(name for name, rate in rates.items() if rate.status == "not compiled"):
        try:
            rates |= {rate.name: rate for rate in measure_each(place, device, late, place.modules(newer=True))}
        except HostError as error:
            rates |= {name: dataclasses.replace(rates[name], reason=error.message) for name in late}
    return tuple(rates.values())


def measure_each(place: Place, device: int, pending: tuple[str, ...], modules: Path) -> Iterator[Rate]:
    """A driver that dies costs the one scenario: that which was running, or the last if all had their results."""
    while pending:
        rates: list[Rate] = []
        said: list[str] = []
        ok = False
        with suppress(Refusal):
            ok = place.measure(device, pending, modules, Answers([Rate], rates.append, said.append)).ok
        if not ok or len(rates) < len(pending):
            at = min(len(rates), len(pending) - 1)
            reason = ": ".join(["the driver crashed or hung", *said[-1:]])
            rates[at:] = [Rate(name=pending[at], unit=SCENARIOS[pending[at]].unit, status="failed", reason=reason)]
        yield from rates
        pending = pending[len(rates) :]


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
