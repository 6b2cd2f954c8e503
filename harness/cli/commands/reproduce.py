"""Prove that a package rebuilds bit for bit, with no build cache and no ccache. A difference or a failure exits 1.

A port is built twice; the second build has another date, -j, folder, umask, locale, time zone and, where the host
has two, engine. A package or a run is rebuilt from its own record, whatever the tree holds now.

examples:
  harness reproduce graphics/glslang
  harness reproduce logs/latest/packages/graphics/port-glslang_15.1.0_amd64.deb
  harness reproduce downloaded-run/
"""

import argparse
import os

from harness.cli import output, values
from harness.cli.build_flags import (
    add_matrix_flags,
    add_option_flag,
)
from harness.cli.context import add_engine_flags, workspace_of
from harness.report.terminal.live import Plain


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="ORIGIN|PACKAGE.deb|RUN", help="a project needs none")
    parser.add_argument("--checkout", metavar="DIR", help="a port's first source, or a clone that has the commit")
    add_option_flag(parser)
    add_matrix_flags(parser)
    parser.add_argument("--locked", action="store_true", help="build a port with the packages of its lock")
    parser.add_argument("-j", "--jobs", type=values.positive, default=len(os.sched_getaffinity(0)))
    add_engine_flags(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_of(args, Plain())
    result = workspace.reproduce(
        *args.targets,
        options=dict(args.option),
        locked=args.locked,
        jobs=args.jobs,
        bases=args.bases,
        flavors=args.flavors,
        checkout=args.checkout,
    )
    for verdict in result.ports:
        hashes = " and ".join(f"sha256:{sha256}" for sha256 in verdict.sha256)
        output.tell(args, f"{verdict.origin}: {verdict.result}: {verdict.message or hashes}")
        output.tell(args, *(f"  {item.file}: {item.reason}" for item in verdict.differences))
        output.tell(args, *([f"  diffoscope's report: {verdict.diffoscope}"] if verdict.diffoscope else []))
    output.tell(args, *([f"The builds are kept in {result.folder}"] if result.folder else []))
    return output.conclude(args, result, int(not result.reproducible))
