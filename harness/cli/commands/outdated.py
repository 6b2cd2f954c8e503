"""Find newer upstream versions.

--update sets the version and distinfo and keeps the rest of the recipe as it is. It then builds and tests a copy of
the port, and lists the patches, shader exclusions, plist lines and baseline entries that went stale.

examples:
  harness outdated
  harness outdated graphics/glslang --update
  harness outdated graphics/glslang --update --to 15.2.0 --no-test
"""

import argparse

from harness.cli import output
from harness.cli.build_flags import add_build_flags, request_of
from harness.cli.context import fetcher_of, open_jail
from harness.errors import HarnessError, InputError
from harness.jail.jail import Jail
from harness.maintain.updating import upstream
from harness.maintain.updating.makesum import make_sums
from harness.maintain.updating.new_version import follows_version, with_version
from harness.maintain.updating.stale import Stale, find_stale
from harness.recipe.port import Port
from harness.recipe.rules import check_version
from harness.recipe.tree import RECIPE, as_origin, find_tree, load_port, origins
from harness.recipe.yaml_loader import shown
from harness.report.terminal.live import open_display
from harness.sources.distfiles import downloaded
from harness.store.files import write_atomic


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origins", nargs="*", type=as_origin, metavar="ORIGIN", help="default: all")
    parser.add_argument("--all", action="store_true", help="every port of the tree")
    parser.add_argument("--update", action="store_true", help="move each port to the newest version")
    parser.add_argument("--to", metavar="VERSION", help="with --update: to this one")
    parser.add_argument("--no-test", action="store_true", help="with --update: leave the baselines unchecked")
    parser.add_argument("--full", action="store_true", help="with --update: check the baselines against all tiers")
    add_build_flags(parser)


def _update(port: Port, version: str, jail: Jail) -> None:
    """The recipe and distinfo both move, or neither."""
    path = (port.folder / RECIPE).resolve()
    before = path.read_bytes()
    write_atomic(path, with_version(port, version))
    try:
        moved = load_port(port.tree, port.origin, with_distinfo=False)
        if downloaded(port) and not follows_version(port, moved):
            raise InputError(f"{shown(path)}: its source does not follow the version", "write ${version} in it")
        if downloaded(port):
            with fetcher_of(moved, jail) as fetcher:
                make_sums(fetcher, jail.cache)
    except BaseException:
        write_atomic(path, before)
        raise


def run(args: argparse.Namespace) -> int:
    tree, code = find_tree(args.tree), 0
    if args.to and not (args.update and len(args.origins) == 1):
        raise InputError("--to needs --update and one port", "see `harness outdated --help`")
    if args.to:
        check_version(args.to, "--to")
    ports = [load_port(tree, origin) for origin in (origins(tree) if args.all or not args.origins else args.origins)]
    results = []
    with open_jail(args) as jail:
        jail.base.need_network("upstream's versions")
        for port in ports:
            current, latest, problem, stale, updated = port.recipe.version, None, None, list[Stale](), False
            try:
                latest = args.to or upstream.newest([*upstream.versions_of(port, jail), current], current)
                if args.update and latest and latest != current:
                    _update(port, latest, jail)
                    updated = True
                    with open_display() as display:
                        stale = list(find_stale(request_of(args, tree, [port.origin]), jail, display))
            except HarnessError as error:
                problem, code = str(error), max(code, 0 if isinstance(error, upstream.Unknown) else error.exit_code)
            newer = latest not in (None, current)
            state = f"{current} -> {latest}{', updated' * updated}" if newer else f"{current} is the newest"
            state = f"{state if updated else current}: {problem}" if problem else state
            output.tell(args, f"{port.origin}: {state}")
            output.tell(args, *(f"  {'' if s.kind == 'unchecked' else 'stale '}{s.kind}: {s.text}" for s in stale))
            facts = {"origin": port.origin, "version": current, "latest": latest, "outdated": newer}
            results.append(facts | {"updated": updated, "stale": stale, "problem": problem})
    return output.conclude(args, {"ports": results}, code)
