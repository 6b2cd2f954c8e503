"""Works out before the build which roots the tests will want, so that they can be made beside it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from harness.errors import HarnessError
from harness.jail.jail import Jail
from harness.phases.context import Context
from harness.phases.prepare.pinning import check_pinned
from harness.phases.prepare.requirements import Requirements
from harness.pool import Pool
from harness.recipe.foreign import NotYetKnown
from harness.recipe.port import Port
from harness.suites.choose import by_keywords, by_shard, keywords_for
from harness.suites.roots import roots_of_tests
from harness.suites.runners.table import is_listed, is_single
from harness.suites.running.ahead import making_ahead
from harness.suites.running.held_lines import held_back
from harness.suites.running.past import past_of
from harness.suites.running.provisions import Pair, Provisions
from harness.suites.running.turns import shares_paths
from harness.suites.session import Selection


class _Expected(NamedTuple):
    port: Port
    jail: Jail
    selection: Selection
    packages: tuple[str, ...]
    build_packages: tuple[str, ...]
    foreign: tuple[str, ...]
    log: Callable[[str], None]


def preparing_tests(context: Context, pool: Pool) -> AbstractContextManager[None]:
    """For a port that is about to be built, and so can have no results to reuse."""
    plan, resolution = context.plan, context.resolution
    if shares_paths(context.jail):
        return nullcontext()
    jail = context.jail.for_port(plan.pins)  # a wrong guess must not get into the port's lock
    past, requirements = past_of(jail.cache, context.port.slug), Requirements(plan, jail)
    linkable = {package.name for package in resolution.root.everything if not package.name.endswith("-dev")}
    try:
        needs = requirements.to_test(linkable.intersection(past.libraries), resolution.foreign)
        build_packages, log = requirements.to_build().packages, held_back(context.log.line)
        ground = _Expected(
            context.port, jail, plan.settings.selection, needs.packages, build_packages, needs.foreign, log
        )
        provisions = Provisions(ground._replace(packages=_as_pinned(jail, Provisions(ground).shared_names, linkable)))
        check_pinned(plan, jail, roots_of_tests(jail, context.recipe, provisions.shared_names, provisions.drivers))
    except (HarnessError, NotYetKnown):
        return nullcontext()
    provisions.installs_foreign = not plan.pins  # test-depends settles whether the lock allows them
    pieces = provisions.pieces(list(_pairs(context, provisions)), identified=not past.own_libraries)
    return making_ahead(pool, provisions, pieces)


def _as_pinned(jail: Jail, names: list[str], linkable: set[str]) -> tuple[str, ...]:
    """A lock knows which of the build's libraries the port will be linked with: its request has them besides these."""
    requests = (set(request.split()) for request in jail.pins)
    fitting = (request for request in requests if request >= set(names) and request - set(names) <= linkable)
    smallest = min(fitting, key=len, default=set(names))
    return tuple(sorted(smallest))


def _pairs(context: Context, provisions: Provisions) -> Iterator[Pair]:
    """The suites that -k and the shard may reach, on their drivers."""
    suites, selection = context.recipe.tests, context.settings.selection
    chosen = [
        suite
        for suite in suites
        if (keywords := keywords_for(suite, suites, selection.keywords)) or not selection.keywords
        if not is_single(suite) or by_keywords(suite.name, [suite.name], keywords)
    ]
    ours = by_shard(context.port.origin, [suite.name for suite in chosen if not is_listed(suite)], selection.shard)
    for suite in (suite for suite in chosen if is_listed(suite) or suite.name in ours):
        drivers = [driver for driver in provisions.drivers if driver.name not in suite.drivers]
        yield from ((suite, driver) for driver in drivers) if suite.needs_vulkan else [(suite, None)]
