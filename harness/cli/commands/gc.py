"""Shrink the cache to a given size, by removing first what has been unused the longest. It is safe while builds run.

The Debian packages and source archives that your recipes, locks and kept runs name are never removed. A run shrinks
the cache by itself once it is over HARNESS_CACHE_SIZE, so you need this command only to free more space.

examples:
  harness gc
  harness gc --max-size 5G -n
"""

import argparse

from harness.cli import output, values
from harness.errors import InputError
from harness.maintain.host.gc import shrink_cache
from harness.recipe.tree import optional_tree
from harness.store.cache import Cache
from harness.store.sizes import DEFAULT_LIMIT, UNLIMITED, VARIABLE, cache_limit


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-size",
        type=values.size,
        metavar="SIZE",
        help=f"the size to shrink the cache to (default: {VARIABLE}, or {DEFAULT_LIMIT})",
    )
    parser.add_argument(
        "--workspaces",
        action="store_true",
        help="also remove the source folders of `harness shell`, with any edits that you have not saved",
    )
    parser.add_argument("-n", "--dry-run", action="store_true", help="only say how much would be removed")


def run(args: argparse.Namespace) -> int:
    tree, limit = optional_tree(args.tree), cache_limit() if args.max_size is None else args.max_size
    if limit is None:
        raise InputError(f"{VARIABLE} is {UNLIMITED}, so there is no size to shrink to", "give --max-size")
    result = shrink_cache(Cache.default(), limit, tree=tree, workspaces=args.workspaces, dry_run=args.dry_run)
    output.tell(args, *(f"{size / (1 << 20):>10,.1f} MiB  {kind}" for kind, size in result.kept.items()))
    verb = "would be removed" if args.dry_run else "removed"
    output.tell(args, f"{result.removed} entries {verb}: {result.before >> 20:,} MiB -> {result.after >> 20:,} MiB")
    if result.after > limit and result.needed:
        output.progress(f"{result.needed >> 20:,} MiB stay until you delete the runs, locks or recipes that name them:")
        output.progress("\n".join(f"  {folder}" for folder in result.needed_by))
    if result.after > max(limit, result.needed):
        output.progress("The rest is in use by a run, or belongs to `harness shell` (--workspaces removes that).")
    return output.conclude(args, result)
