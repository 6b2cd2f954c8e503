"""How many of the run's jobs a phase takes, besides the one that its port holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from harness.phases.context import Context
from harness.pool import HOLDING, downloading, share

_CALL_COMPILERS = ("cmake", "meson", "autotools", "make")


@contextmanager
def with_jobs(context: Context) -> Iterator[Context]:
    """The context with its `jobs`, which are the phase's for the block."""
    pool, name = HOLDING.get(), context.phase
    assert pool
    step = getattr(context.recipe, name, None)
    texts = [getattr(step, key, None) or "" for key in ("pre", "script", "post")]
    if name == "test":  # each suite takes what it can use
        yield replace(context, jobs=context.settings.jobs)
    elif name == "fetch":
        with downloading():
            yield context
    elif name == "build" and _widens(context):
        yield replace(context, jobs=context.settings.jobs, gated=True)
    elif name in ("spirv", "build") or any("JOBS" in text for text in texts):
        with share(context.settings.jobs) as jobs:
            yield replace(context, jobs=jobs)
    else:
        with pool.ledger() as ledger:
            jobs = ledger.fair_share
        yield replace(context, jobs=jobs)


def _widens(context: Context) -> bool:
    """A script of the recipe's own may start anything, and an incremental build has all that it reads noted."""
    from harness.jail.gate import can_gate

    recipe = context.recipe
    usual = recipe.uses in _CALL_COMPILERS and recipe.build.script is None
    followed = context.plan.is_edited
    return usual and not followed and can_gate(context.jail, recipe.env | recipe.build.env)
