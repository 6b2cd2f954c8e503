"""fetch and checksum."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

from harness.errors import PortError
from harness.jail.jail import Jail
from harness.phases.context import Context
from harness.phases.progress import Observer, show_download
from harness.phases.result import PhaseResult
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.distfiles import distfile_of, downloaded
from harness.sources.stored import find_distfile, keep_distfile
from harness.store.files import file_digest

Log = Callable[[str], None]


def fetch(context: Context) -> PhaseResult:
    context.log.line(f"===>  Fetching all distfiles required by {context.port.pkgname} for building")
    return PhaseResult(
        distfiles=_fetch(context.port, context.jail, context.scratch, context.log.line, context.observer)
    )


def checksum(context: Context) -> PhaseResult:
    return PhaseResult(distfiles=_verify(context.port, context.jail, context.earlier.distfiles, context.log.line))


def obtain_distfiles(port: Port, jail: Jail, observer: Observer) -> None:
    """Both phases, for a build on another machine: afterwards the caches have the files."""
    with jail.cache.scratch() as scratch:
        _verify(port, jail, _fetch(port, jail, scratch, lambda line: None, observer), lambda line: None)


def _fetch(port: Port, jail: Jail, scratch: Path, log: Log, observer: Observer) -> dict[str, Path]:
    distfiles, progress = {}, functools.partial(show_download, observer, port.origin)
    for number, source in enumerate(downloaded(port)):
        file = distfile_of(port, source)
        if found := find_distfile(jail.cache, file):
            distfiles[file.name] = found
            continue
        from harness.jail.providers.apt.settings import host_settings
        from harness.sources.fetch import Fetcher

        if jail.base.offline and (local := _local_places(source, file.name)):
            source = local
        else:
            jail.base.need_network(file.name)
        folder = scratch / f"download{number}"
        folder.mkdir()
        fetcher = Fetcher(
            port, jail.archive, lambda line: log("=>" + line[1:]), progress, mirrors=lambda: [host_settings().mirror]
        )
        distfiles[file.name] = fetcher.fetch(source, folder, file)
    return distfiles


def _local_places(source: Source, name: str) -> Source | None:
    places = [*source.url, *(url + quote(name) if url.endswith("/") else url for url in source.mirrors)]
    local = tuple(url for url in places if url.startswith("file:"))
    return Source(url=local, file=name) if local else None


def _verify(port: Port, jail: Jail, fetched: Mapping[str, Path], log: Log) -> dict[str, Path]:
    verified = {}
    for file in dict.fromkeys(distfile_of(port, source) for source in downloaded(port)):
        path = fetched[file.name]
        found, size = file_digest(path), path.stat().st_size
        hint = f"if upstream really changed the file, check why, then run `harness makesum {port.origin} --accept`"
        if found != file.sha256:
            log(f"=> SHA256 Checksum mismatch for {file.name}.")
            raise PortError(f"checksum mismatch for {file.name}: distinfo has {file.sha256}, the file {found}", hint)
        if size != file.size:
            raise PortError(f"size mismatch for {file.name}: distinfo has {file.size}, the file {size}", hint)
        log(f"=> SHA256 Checksum OK for {file.name}.")
        verified[file.name] = keep_distfile(jail.cache, file, path)
    return verified
