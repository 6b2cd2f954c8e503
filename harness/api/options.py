"""The keyword arguments of the methods that build, and the settings that they make."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, TypedDict

import msgspec
from msgspec import Meta

from harness.api.arguments import checked
from harness.errors import InputError
from harness.jail.configuration import product
from harness.phases.plan import LogStyle, Settings
from harness.phases.table import NAMES
from harness.recipe.schema import CheckName
from harness.suites.session import Selection
from harness.text import suggest

Count = Annotated[int, Meta(gt=0)]
Seconds = Annotated[float, Meta(gt=0)]
# Shards must divide the same tests, and what one machine remembers another does not.
NEED_ALL_TESTS = {"update_baseline": "--update-baseline", "shard": "--shard", "scheduler": "--scheduler"}


class Options(TypedDict, total=False):
    """Each does what the flag of its name does; `keywords` is -k, and `cache=False` is --no-cache."""

    options: Mapping[str, bool]
    checkout: str
    jobs: Count
    bases: Sequence[str]
    flavors: Sequence[str]
    locked: bool
    no_lock: bool
    force: bool
    cache: bool
    ccache: bool
    until: str
    clock_days: int
    log_style: LogStyle
    timeout: Seconds
    silence: Seconds
    max_output: Annotated[int, Meta(ge=0)]
    memory: Count
    processes: Count
    scheduler: str
    drivers: Sequence[str]
    driver_files: Sequence[str]
    keywords: Sequence[str]
    full: bool
    affected: bool
    shard: tuple[Count, Count]
    validate: bool
    update_baseline: bool
    checks: Sequence[CheckName]
    profile: str
    line_coverage: bool
    costs: bool


def settings_of(options: Options, *, retest: bool) -> Settings:
    kinds = Options.__annotations__
    for name in options.keys() - kinds.keys():
        raise InputError(f'unknown argument "{name}"', suggest(name, kinds))
    given = {name: checked(name, value, kinds[name]) for name, value in options.items()}
    if (until := given.get("until", "test")) not in NAMES:
        raise InputError(f'unknown phase "{until}"', suggest(until, NAMES))
    if (shard := given.get("shard")) and shard[0] > shard[1]:
        raise InputError(f"there is no shard {shard[0]} of {shard[1]}", "shards count from 1")
    if given.get("locked") and given.get("no_lock"):
        raise InputError("--locked and --no-lock contradict each other", "give one of them")
    for flag in (flag for name, flag in NEED_ALL_TESTS.items() if given.get("affected") and given.get(name)):
        raise InputError(f"--affected does not go with {flag}", "leave one of them out")
    product(given.get("bases", ()), given.get("flavors", ()))  # it says what is wrong with a name
    given = {"jobs": len(os.sched_getaffinity(0)), "retest": retest, **given}
    if given.get("clock_days"):
        given["cache"] = False
    selection = msgspec.convert(given, Selection)
    if selection.profile is not None:
        from harness.suites.checks.profiles.load import load_profile

        selection = msgspec.structs.replace(selection, device=load_profile(selection.profile))
    return msgspec.structs.replace(msgspec.convert(given, Settings), selection=selection)
