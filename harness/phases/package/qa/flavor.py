"""Programs and libraries that were not compiled in the flavor that the run asked for."""

from collections.abc import Iterator

from harness.jail.configuration import Configuration
from harness.jail.native import compiled_files
from harness.phases.package.qa.staged import Staged, listed_name
from harness.phases.package.qa.table import Problem


def check(staged: Staged) -> Iterator[Problem]:
    """Tests may run what is never installed, so the build tree counts too."""
    context = staged.context
    flavor = Configuration.named(context.port.configuration).flavor
    if not flavor.name:
        return
    found = {listed_name(f"/{name}"): lacking for name, lacking in compiled_files(staged.top, flavor)}
    for part, variable in (("build", "$BUILDDIR"), ("src", "$WRKSRC")):
        built = compiled_files(context.folder(part), flavor, since=context.port.epoch + 1)  # the source bears the epoch
        found |= {f"{variable}/{name}": lacking for name, lacking in built}
    for name in (name for name, lacking in found.items() if lacking):
        yield Problem(f"the build ignored the flavor: {name} was compiled without {found[name]}")
    if not found:
        yield Problem(f"the build made no program or library, so {flavor.name} changed nothing in it", fatal=False)
