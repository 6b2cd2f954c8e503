"""Whether a port must be built, from which phase, and why."""

from msgspec import Struct

from harness.inputs.build import BuildInputs
from harness.inputs.changes import Change, changes, without_consequences
from harness.phases.plan import Plan
from harness.phases.table import POSITION, changing_phases
from harness.recipe.graph import BUILD_KINDS, dependencies
from harness.runs.build.stored import Stored, find_stored, last_build
from harness.store.cache import LOCAL, Cache
from harness.store.products import find_product
from harness.text import some

_MOST_NAMED = 6


class Start(Struct, frozen=True, kw_only=True):
    earlier: Stored | None = None  # a finished build, or one to go on with
    forced: bool = False
    changes: tuple[Change, ...] | None = None  # since the port's last build, if there was one
    failed_in: str | None = None  # where that build failed
    named: tuple[str, ...] = ()  # the dependencies that the recipe itself lists

    @property
    def finished(self) -> bool:
        return bool(self.earlier and self.earlier.facts.package)

    def __str__(self) -> str:
        if self.forced or self.finished:
            return "forced" if self.forced else "no input changed"
        if self.changes is None:
            reason = "first build"
        elif self.changes:
            edits = list(map(str, without_consequences(self.changes, self.named)))
            reason = some(edits, _MOST_NAMED) + " changes" * (len(edits) > _MOST_NAMED)
        else:
            reason = f"it failed in {self.failed_in} last time" if self.failed_in else "the cache has no package of it"
        return f"{reason}; resumes after {self.earlier.facts.sections[-1].name}" if self.earlier else reason


def find_start(cache: Cache, plan: Plan, inputs: BuildInputs) -> Start:
    settings = plan.settings
    if settings.force or not settings.cache:
        return Start(forced=True)
    # An incremental build stands only where another would be made, and never in the place of a clean one.
    for key in (inputs.key(), *([LOCAL + inputs.key()] if plan.is_edited else [])):
        if POSITION[settings.until] >= POSITION["package"] and (built := _finished(cache, plan, key)):
            return Start(earlier=built)
    last = last_build(cache, plan.port.slug)
    unfinished = (find_stored(cache, "unfinished", inputs.key(name)) for name in changing_phases(settings.until)[::-1])
    return Start(
        earlier=next(filter(None, unfinished), None),
        changes=tuple(changes(last.inputs, inputs.all)) if last else None,
        failed_in=last.failed if last else None,
        named=tuple(dependencies(plan.port, BUILD_KINDS)),
    )


def _finished(cache: Cache, plan: Plan, key: str) -> Stored | None:
    built = find_stored(cache, "builds", key)
    if built and plan.built_by not in (None, built.facts.run) and cache.shared:
        with cache.scratch() as folder:  # this machine's own build of the same inputs is not the one to test
            if cache.shared.pull("builds", key, folder):
                cache.put("builds", key, folder)
        built = find_stored(cache, "builds", key)
    if built is None or built.facts.package is None:
        return None
    parts = [("payloads", built.facts.package.payload)]
    parts += [(kind, built.facts.build_id) for kind in ("trees", "modules") if plan.settings.needs_tree]
    if all(find_product(cache, *part) if built.facts.incremental else cache.find(*part) for part in parts):
        return built
    cache.claims.release(built.folder.name)  # it is about to be replaced
    return None
