"""Pin the name, version and hash of every Debian package in a port's build root, in its recipe.lock.

The ports that it needs are built and locked too. What a lock pins for other options stays in it.

examples:
  harness lock graphics/glslang
  harness build graphics/glslang --locked
"""

import argparse

from harness.cli import output
from harness.cli.build_flags import (
    add_build_flags,
    add_origins,
    chosen_origins,
    options_of,
)
from harness.cli.context import workspace_of
from harness.maintain.updating.lock import lock_ports
from harness.report.terminal.live import open_display


def configure(parser: argparse.ArgumentParser) -> None:
    add_origins(parser)
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_of(args)
    request = workspace.request(chosen_origins(args, workspace.tree), options_of(args))
    with open_display() as display:
        ports = lock_ports(request, workspace.open_jail(), display, output.progress)
    output.tell(args, *(f"{port.lock}: {port.packages} packages" for port in ports))
    return output.conclude(args, {"ports": ports})
