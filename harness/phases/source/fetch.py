"""fetch and checksum."""

from harness.jail.jail import Jail
from harness.phases.context import Context
from harness.phases.prepare.foreign import fetch_foreign
from harness.phases.progress import Observer
from harness.phases.result import PhaseResult
from harness.phases.source.downloader import Downloader, downloader
from harness.phases.source.wraps import fetch_wraps
from harness.recipe.port import Port


def fetch(context: Context) -> PhaseResult:
    context.log.line(f"===>  Fetching all distfiles required by {context.port.pkgname} for building")
    fetch_foreign(context)
    here = downloader(context)
    fetch_wraps(here)
    return PhaseResult(distfiles=here.fetch_all())


def checksum(context: Context) -> PhaseResult:
    return PhaseResult(distfiles=downloader(context).verify_all(context.earlier.distfiles))


def obtain_distfiles(port: Port, jail: Jail, observer: Observer) -> None:
    """Both phases, for a build on another machine: afterwards the caches have the files."""
    with jail.cache.scratch() as scratch:
        here = Downloader(port, jail, scratch, lambda line: None, observer)
        fetch_wraps(here)
        here.verify_all(here.fetch_all())
