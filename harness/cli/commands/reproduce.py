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
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.cli import output, values
from harness.cli.build_flags import add_option_flag
from harness.cli.context import add_engine_flags, open_jail
from harness.engines.choose import ENGINES, open_engine
from harness.errors import HostError, InputError
from harness.jail.jail import Jail
from harness.maintain.reproducing.rebuild import (
    Machine,
    Verdict,
    compare_files,
    compare_runs,
    copy_run_tree,
    outlast,
    rebuild,
    repeats,
)
from harness.recipe.tree import RECIPE, as_origin, find_tree, load_port, optional_tree
from harness.runs.catalog import RECORD, find_run
from harness.runs.restore.package import restore_tree
from harness.runs.run import Run
from harness.runs.wording import trouble
from harness.store.files import remove_tree


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="+", metavar="ORIGIN|PACKAGE.deb|RUN")
    add_option_flag(parser)
    parser.add_argument("--locked", action="store_true", help="build a port with the packages of its lock")
    parser.add_argument("-j", "--jobs", type=values.positive, default=len(os.sched_getaffinity(0)))
    add_engine_flags(parser)


def _other_engine(args: argparse.Namespace, jail: Jail) -> str:
    if args.engine == "auto" and not jail.identity:
        for name in (name for name, kind in ENGINES.items() if kind.isolates and name != jail.engine.name):
            with suppress(HostError):
                return open_engine(name, jail.cache).name
    return jail.engine.name


def _reproduce(args: argparse.Namespace, target: str, jail: Jail, keep: Path, scratch: Path) -> Iterator[Verdict]:
    def build(tree: Path, words: list[str], machine: Machine) -> Run:
        output.progress(f"Building with {machine}")
        words += ["--offline"] * args.offline + ([f"--base-image={args.base_image}"] if args.base_image else [])
        return rebuild(tree, words, machine, keep)

    own, second = optional_tree(args.tree), Machine(jail.engine.name, args.jobs, elsewhere=True)
    is_run = Path(target).name == RECORD or any(
        (top / target / RECORD).is_file() for top in (Path(), (own or scratch) / "logs")
    )
    if args.option and (is_run or target.endswith(".deb")):
        raise InputError(f"{target}: is rebuilt with the options that it records", "leave out --option")
    if target.endswith(".deb"):
        origin = restore_tree(Path(target), scratch)
        outlast(Path(target))
        again = build(scratch, [origin, "--locked", "--no-test"], second)
        port = again.record.ports[-1]
        if port.package:
            yield compare_files(origin, Path(target), again.folder / port.package.path, keep)
        else:
            yield Verdict(origin=origin, result="failed", message=trouble(port))
        return
    if is_run:
        first = Run.read(find_run(target, own and own / "logs"))
    else:
        if Path(target).exists() and not (own and (own / "recipes" / as_origin(target) / RECIPE).is_file()):
            hint = "give a port's origin, a .deb or a run's folder; unpack a downloaded archive first"
            raise InputError(f"{target}: is no port, and holds no {RECORD}", hint)
        tree = find_tree(args.tree)
        words = [load_port(tree, as_origin(target)).origin, "--no-test", *["--locked"] * args.locked]
        words += [f"--option={name}={'ON' if value else 'OFF'}" for name, value in args.option]
        first = build(tree, words, Machine(jail.engine.name, args.jobs))
        if failed := next((port for port in first.record.ports if not port.green), None):
            yield Verdict(origin=failed.origin, result="failed", message=trouble(failed))
            return
        second = Machine(_other_engine(args, jail), args.jobs + 1, elsewhere=True)
    copy = copy_run_tree(first, scratch / "another folder")
    if not (builds := repeats(first.record)):
        raise InputError(f"{target}: the run made no package, and nothing failed", "give a run that went to the end")
    outlast(first.folder / RECORD)
    for ports, words in builds:
        yield from compare_runs(ports, first, build(copy, words, second), keep)


def run(args: argparse.Namespace) -> int:
    own, verdicts = optional_tree(args.tree), list[Verdict]()
    if own:
        (own / "logs").mkdir(exist_ok=True)
    keep = Path(tempfile.mkdtemp(prefix="reproduce-", dir=own and own / "logs"))
    try:
        with open_jail(args) as jail:
            for target in args.targets:
                with jail.cache.scratch() as scratch:
                    verdicts += _reproduce(args, target, jail, keep, scratch)
    finally:
        if all(verdict.result == "identical" for verdict in verdicts) and (verdicts or not any(keep.iterdir())):
            remove_tree(keep)
    for verdict in verdicts:
        hashes = " and ".join(f"sha256:{sha256}" for sha256 in verdict.sha256)
        output.tell(args, f"{verdict.origin}: {verdict.result}: {verdict.message or hashes}")
        output.tell(args, *(f"  {item.file}: {item.reason}" for item in verdict.differences))
        output.tell(args, *([f"  diffoscope's report: {verdict.diffoscope}"] if verdict.diffoscope else []))
    same = all(verdict.result == "identical" for verdict in verdicts)
    output.tell(args, *([] if same else [f"The builds are kept in {keep}"]))
    return output.conclude(
        args, {"reproducible": same, "ports": verdicts, "folder": None if same else keep}, int(not same)
    )
