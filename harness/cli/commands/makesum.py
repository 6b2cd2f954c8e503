"""Download a port's distfiles anew and record their hashes in distinfo. Its TIMESTAMP stays while they do.

example:
  harness makesum graphics/glslang
"""

import argparse

from harness.cli import output
from harness.cli.build_flags import add_origins, chosen_origins
from harness.cli.context import add_engine_flags, fetcher_of, open_jail
from harness.maintain.updating.makesum import make_sums
from harness.recipe.tree import find_tree, load_port


def configure(parser: argparse.ArgumentParser) -> None:
    add_origins(parser)
    add_engine_flags(parser)


def run(args: argparse.Namespace) -> int:
    tree, results = find_tree(args.tree), []
    ports = [load_port(tree, origin, with_distinfo=False) for origin in chosen_origins(args, tree)]
    with open_jail(args) as jail:
        for port in ports:
            with fetcher_of(port, jail) as fetcher:
                distinfo, changed = make_sums(fetcher, jail.cache)
            results.append({"origin": port.origin, "changed": changed, "distinfo": distinfo})
            files = ", ".join(file.name for file in distinfo.files) or "nothing is downloaded"
            output.tell(args, f"{port.origin}: distinfo {'written' if changed else 'unchanged'} ({files})")
    return output.conclude(args, {"ports": results})
