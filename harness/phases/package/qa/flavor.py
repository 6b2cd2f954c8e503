"""Programs and libraries that were not compiled in the flavor that the run asked for."""

from collections.abc import Iterator

from harness.jail.configuration import Configuration
from harness.jail.native import unflavored
from harness.phases.package.qa.staged import Staged, listed_name
from harness.phases.package.qa.table import Problem


def check(staged: Staged) -> Iterator[Problem]:
    """Tests may run what is never installed, so the build tree counts too."""
    context = staged.context
    flavor = Configuration.named(context.port.configuration).flavor
    if not flavor.name:
        return
    for name, lacking in unflavored(staged.top, flavor):
        yield Problem(f"the build ignored the flavor: {listed_name(f'/{name}')} was compiled without {lacking}")
    # What came with the source bears the port's epoch.
    for part, variable in (("build", "$BUILDDIR"), ("src", "$WRKSRC")):
        for name, lacking in unflavored(context.folder(part), flavor, since=context.port.epoch + 1):
            yield Problem(f"the build ignored the flavor: {variable}/{name} was compiled without {lacking}")
