"""Opens the jail of an environment, and those of its other bases."""

import functools
from collections.abc import Callable

from harness.engines.choose import ENGINES, engine_name, open_engine
from harness.errors import InputError
from harness.jail.base import Base, needs_images
from harness.jail.configuration import Configuration
from harness.jail.jail import Jail
from harness.runs.cache_limit import limit_cache
from harness.runs.environment import Environment
from harness.store.cache import Cache, default_folder
from harness.text import suggest


def open_jail(environment: Environment, notify: Callable[[str], None], *, may_install: bool = True) -> Jail:
    """Without `may_install`, the engine none installs nothing into the system itself, and the cache is not shrunk."""
    asked, image, shared = environment.engine, environment.base_image, environment.shared_cache
    if asked not in ("auto", *ENGINES):
        raise InputError(f'unknown engine "{asked}", in --engine or HARNESS_ENGINE', suggest(asked, ENGINES))
    cache = Cache(environment.cache or default_folder())
    cache.sweep()
    if may_install:
        limit_cache(cache, notify)
    if shared and not (environment.offline and "://" in shared):
        from harness.store.shared import SharedCache

        cache.shared = SharedCache(shared, read_only=environment.shared_cache_read_only, notify=notify)
    name = asked if image else engine_name(asked, cache, notify)
    engine = functools.partial(open_engine, name, cache, for_image=bool(image))
    if ENGINES.get(name, ENGINES["bwrap"]).isolates:
        return Jail(Base(cache, engine, image=image, offline=environment.offline, notify=notify))
    from harness.jail.this_system import ThisBase, ThisSystem

    if image:
        raise needs_images("--base-image")
    jail = ThisSystem(ThisBase(cache, engine, image=None, offline=environment.offline, notify=notify))
    jail.may_install = may_install
    _ = jail.engine  # so that every record says which guarantees are off, a cached one too
    return jail


def jail_for(jail: Jail, configuration: str) -> Jail:
    """The jail of a configuration's base, from that of any other."""
    base = jail.base.other(Configuration.named(configuration).base)
    return jail if base is jail.base else type(jail)(base)
