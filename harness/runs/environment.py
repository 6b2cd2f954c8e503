"""Where a run takes place: its engine, base system and caches."""

import os
from pathlib import Path

from msgspec import Struct


class Environment(Struct, frozen=True, kw_only=True):
    engine: str = "auto"
    base_image: str | None = None
    offline: bool = False
    shared_cache: str | None = None
    shared_cache_read_only: bool = False
    cache: Path | None = None  # by default this machine's usual one


def with_variables(given: Environment) -> Environment:
    """What was not given comes from the HARNESS_ variables."""
    read_only = os.environ.get("HARNESS_SHARED_CACHE_READ_ONLY", "").lower() not in ("", "0", "false", "no", "off")
    return Environment(
        engine=given.engine or os.environ.get("HARNESS_ENGINE") or "auto",
        base_image=given.base_image or os.environ.get("HARNESS_BASE_IMAGE") or None,
        offline=given.offline,
        shared_cache=given.shared_cache or os.environ.get("HARNESS_SHARED_CACHE") or None,
        shared_cache_read_only=given.shared_cache_read_only or read_only,
        cache=given.cache,
    )
