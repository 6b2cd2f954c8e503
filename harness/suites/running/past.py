"""What a port's last tests on this machine tell about how to start its next ones. No verdict depends on it."""

from msgspec import field

from harness.store.cache import LOCAL, Cache
from harness.store.files import digest
from harness.store.records import Record

_KIND = "test-starts"


class Past(Record, frozen=True, kw_only=True):
    libraries: tuple[str, ...] = ()  # among the packages that it needed; only a build can tell what it is linked with
    own_libraries: bool = False  # whether it installed any, which a driver might load
    longest: dict[str, float] = field(default_factory=dict)  # by suite and driver: the seconds of its longest process
    red: tuple[str, ...] = ()


def past_of(cache: Cache, slug: str) -> Past:
    return cache.peek(_KIND, LOCAL + digest(slug), Past) or Past()


def keep_past(cache: Cache, slug: str, past: Past) -> None:
    cache.save(_KIND, LOCAL + digest(slug), past)
