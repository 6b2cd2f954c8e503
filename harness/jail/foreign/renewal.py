"""What was chosen from PyPI and conda-forge stands until the jail is updated, as what apt chose does."""

import os

from harness.store.cache import Cache
from harness.store.files import digest


def renew_choices(cache: Cache, base: str) -> None:
    cache.save("resolutions", digest(["renewal", base]), os.urandom(16).hex())


def last_renewal(cache: Cache, base: str) -> str:
    return cache.load("resolutions", digest(["renewal", base]), str) or ""
