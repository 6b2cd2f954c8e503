"""Show each driver's identity, limits and features side by side, and measure vkpeak's scenarios.

Every measured result is read back and checked. A scenario that fails exits 1; one that the driver lacks does not.

examples:
  harness probe
  harness probe --driver lavapipe-next --peak
  harness probe --peak fp32-scalar copy-h2d
  harness probe --engine none --peak      # the host's own drivers, a real GPU included
"""

import argparse
import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from harness.cli import output
from harness.cli.context import add_engine_flags, open_jail
from harness.errors import HostError, InputError
from harness.guest.probe.scenarios import SCENARIOS
from harness.jail.drivers import HOST, SOFTWARE, choose_drivers
from harness.jail.jail import Jail
from harness.maintain.host import probe
from harness.report.terminal.probe import rate_lines, table_lines
from harness.spirv.probe_modules import probe_modules
from harness.text import suggest


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--driver", action="append", default=[], metavar="NAME", help="repeatable (default: all three)")
    parser.add_argument("--driver-file", action="append", default=[], metavar="MANIFEST", help="any other driver")
    parser.add_argument("--peak", nargs="*", metavar="SCENARIO", help="measure these, or all: " + " ".join(SCENARIOS))
    add_engine_flags(parser)


def _modules(jail: Jail, *, on_host: bool) -> Path:
    if on_host:
        with suppress(HostError):
            return probe_modules(jail, output.progress, on_host=True)
    return probe_modules(jail, output.progress)


def run(args: argparse.Namespace) -> int:
    names = [name for word in args.peak or () for name in word.split(",")]
    for name in names:
        if name not in SCENARIOS:
            raise InputError(f'unknown scenario "{name}"', suggest(name, SCENARIOS))
    on_host = args.engine == "none" and set(args.driver) <= {HOST}
    drivers = choose_drivers(args.driver or (() if args.driver_file else SOFTWARE), args.driver_file)
    args.engine = "auto" if on_host else args.engine  # for the shader compiler alone, if the host has none
    found = []
    with open_jail(args) as jail:
        if on_host:
            launches = [probe.on_host(os.path.abspath(file)) for file in args.driver_file] or [probe.on_host()]
        else:
            launches = [probe.in_jail(jail, driver, output.progress) for driver in drivers]
        for launch in launches:
            for number, device in enumerate(probe.devices(launch)):
                if args.peak is not None:
                    output.progress(f"Measuring {device.device}")
                    modules = _modules(jail, on_host=on_host)
                    device = replace(device, peak=tuple(probe.rates(launch, modules, number, names or list(SCENARIOS))))
                found.append(device)
    limit = probe.processor_limit()
    output.tell(args, *table_lines(found), *(line for d in found if d.peak for line in rate_lines(d, limit)))
    failed = any(rate.status == "failed" for device in found for rate in device.peak)
    return output.conclude(args, {"drivers": found, "processor_limit": limit}, int(failed))
