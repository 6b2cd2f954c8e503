"""Sizes as people write them, and the limit of the cache."""

import os
import re

from harness.errors import InputError

VARIABLE, DEFAULT_LIMIT, UNLIMITED = "HARNESS_CACHE_SIZE", "20G", "unlimited"


def parse_size(text: str) -> int | None:
    """In bytes; None if it is no size."""
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", text.upper())
    return int(float(match[1]) * (1 << 10 * ["", "K", "M", "G", "T"].index(match[2]))) if match else None


def cache_limit() -> int | None:
    """None if there is none. A number needs its unit, or a 20 that meant 20G would empty the cache after each run."""
    text = os.environ.get(VARIABLE, "").strip() or DEFAULT_LIMIT
    if text.lower() == UNLIMITED:
        return None
    if (size := parse_size(text)) is None or not re.search("[KMGT]", text.upper()):
        raise InputError(
            f'{VARIABLE} is "{text}", which is not a size',
            f"give one with its unit, such as 500M or 20G, or {UNLIMITED}",
        )
    return size
