"""Pin the name, version and hash of every Debian package in a port's build root, in its recipe.lock.

The ports that it needs are built and locked too. With --option, that configuration is added to the lock.

examples:
  harness lock graphics/glslang
  harness build graphics/glslang --locked
"""

import argparse
from pathlib import Path

from harness.cli import output
from harness.cli.build_flags import add_build_flags, add_origins, chosen_origins, request_of
from harness.cli.context import open_jail
from harness.inputs.build import gather
from harness.jail.locks import LOCK, Lock, read_lock
from harness.maintain.debugging.states import visit_plans
from harness.phases.plan import Plan
from harness.recipe.tree import find_tree
from harness.report.terminal.live import open_display
from harness.store.files import write_json


def configure(parser: argparse.ArgumentParser) -> None:
    add_origins(parser)
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    tree, locks = find_tree(args.tree), {}
    args.locked, args.until = False, "package"
    request = request_of(args, tree, chosen_origins(args, tree))
    with open_jail(args) as jail, open_display() as display:

        def write(plan: Plan, _: Path) -> None:
            path, pins = plan.port.folder / LOCK, gather(plan, jail.for_port({})).pins
            # Locking one port must not take from another the configurations that it was locked in.
            adding = (args.option or plan.port.origin not in request.wanted) and path.exists()
            old = read_lock(path) if adding else None
            kept = old.pins() if old and old.architecture == jail.architecture else {}
            write_json(path, Lock.of(jail.architecture, {**kept, **pins}))
            locks[plan.port.origin] = len({package for packages in pins.values() for package in packages})

        visit_plans(request, jail, display, write)
    ports = [{"origin": o, "lock": f"recipes/{o}/{LOCK}", "packages": count} for o, count in sorted(locks.items())]
    output.tell(args, *(f"{port['lock']}: {port['packages']} packages" for port in ports))
    return output.conclude(args, {"ports": ports})
