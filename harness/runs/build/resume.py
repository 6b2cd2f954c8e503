"""Whether a port must be built, from which phase, and why."""

from pathlib import Path
from typing import NamedTuple

from harness.inputs.build import Inputs
from harness.inputs.changes import describe_changes
from harness.phases.plan import Settings
from harness.phases.table import POSITION, between
from harness.runs.build import stored
from harness.store.cache import Cache

UNCHANGED = "no input changed"
_MOST_NAMED = 6


class Start(NamedTuple):
    reason: str
    built: Path | None = None  # the finished build
    snapshot: Path | None = None  # or the state after an earlier phase


def find_start(cache: Cache, origin: str, inputs: Inputs, settings: Settings, *, whole: bool = True) -> Start:
    """`whole` says that a finished build may stand in for the phases that are asked for."""
    if settings.force or not settings.cache:
        return Start("forced")
    built = cache.find("builds", inputs.key()) if whole else None
    if built and (package := stored.read_facts(built).package) and cache.find("payloads", package.payload):
        kinds = ("trees", "modules") if settings.needs_tree else ()
        if all(cache.find(kind, package.sha256) for kind in kinds):
            return Start(UNCHANGED, built=built)
    if built:
        cache.claims.release(built.name)  # it is about to be replaced
    last = stored.last_build(cache, origin)
    changes = describe_changes(last.inputs, inputs.all) if last else ["never built"]
    more = f" and {len(changes) - _MOST_NAMED} more changes" if len(changes) > _MOST_NAMED else ""
    reason = ", ".join(changes[:_MOST_NAMED]) + more
    if not reason:
        reason = f"it failed in {last.failed} last time" if last and last.failed else "the cache has no package of it"
    for phase in reversed(between("extract", min(settings.until, "check-plist", key=POSITION.__getitem__))):
        if snapshot := cache.find("snapshots", inputs.key(phase.name)):
            return Start(f"{reason}; resumes after {phase.name}", snapshot=snapshot)
    return Start(reason)
