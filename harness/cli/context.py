"""The flags that choose engine and base system, and the jail that they give."""

import argparse
import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from harness.cli import output
from harness.engines.choose import ENGINES, engine_name, open_engine
from harness.errors import InputError
from harness.jail.base import Base
from harness.jail.jail import Jail
from harness.phases.plan import show_download
from harness.recipe.port import Port
from harness.store.cache import Cache
from harness.text import suggest

if TYPE_CHECKING:
    from harness.sources.fetch import Fetcher


def add_engine_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("container")
    group.add_argument(
        "--engine",
        choices=["auto", *ENGINES],
        default=os.environ.get("HARNESS_ENGINE") or "auto",
        help="default: HARNESS_ENGINE, else the first of bwrap and docker that works",
    )
    group.add_argument(
        "--base-image",
        metavar="IMAGE",
        default=os.environ.get("HARNESS_BASE_IMAGE") or None,
        help="a Debian trixie image for Docker, in place of mmdebstrap's base (default: HARNESS_BASE_IMAGE)",
    )
    group.add_argument("--offline", action="store_true", help="use the cache alone, and fail if it lacks something")
    group.add_argument(
        "--shared-cache",
        metavar="URL",
        default=os.environ.get("HARNESS_SHARED_CACHE") or None,
        help="a folder, http(s):// or s3:// that machines share (default: HARNESS_SHARED_CACHE)",
    )
    group.add_argument(
        "--shared-cache-read-only",
        action="store_true",
        default=os.environ.get("HARNESS_SHARED_CACHE_READ_ONLY", "").lower() not in ("", "0", "false", "no", "off"),
        help="write nothing to it (default: HARNESS_SHARED_CACHE_READ_ONLY)",
    )


@contextmanager
def open_jail(args: argparse.Namespace) -> Iterator[Jail]:
    if args.engine not in ("auto", *ENGINES):
        raise InputError(f'HARNESS_ENGINE: unknown engine "{args.engine}"', suggest(args.engine, ENGINES))
    name = "docker" if args.base_image and args.engine == "auto" else args.engine
    umask = os.umask(0o022)  # what the harness writes for a job must not depend on the caller's
    try:
        cache = Cache.default()
        cache.sweep()
        if args.shared_cache and not (args.offline and "://" in args.shared_cache):
            from harness.store.shared import SharedCache

            read_only = args.shared_cache_read_only or getattr(args, "no_cache", False)
            cache.shared = SharedCache(args.shared_cache, read_only=read_only, notify=output.progress)
        yield _jail(args, name, cache)
    finally:
        os.umask(umask)


@contextmanager
def fetcher_of(port: Port, jail: Jail) -> Iterator["Fetcher"]:
    """For a download outside a build."""
    from harness.report.terminal.live import open_display
    from harness.sources.fetch import Fetcher

    jail.base.need_network(f"what upstream has of {port.origin}")
    with open_display() as display:
        display.phase(port.origin, "fetch")
        yield Fetcher(port, jail.archive, lambda _: None, functools.partial(show_download, display, port.origin))


def _jail(args: argparse.Namespace, name: str, cache: Cache) -> Jail:
    name = engine_name(name, cache, output.progress)
    engine = functools.partial(open_engine, name, cache)
    if ENGINES.get(name, ENGINES["bwrap"]).isolates:
        return Jail(Base(cache, engine, image=args.base_image, offline=args.offline, notify=output.progress))
    from harness.jail.this_system import ThisBase, ThisSystem

    if args.base_image:
        raise InputError("--base-image needs Docker", "add --engine docker")
    jail = ThisSystem(ThisBase(cache, engine, image=None, offline=args.offline, notify=output.progress))
    jail.may_install = not getattr(args, "dry_run", False)
    _ = jail.engine  # so that every record says which guarantees are off, a cached one too
    return jail
