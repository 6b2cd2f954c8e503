"""fetch and checksum."""

import functools

from harness.errors import PortError
from harness.phases.context import Build
from harness.phases.plan import show_download
from harness.sources.distfiles import distfile_of, downloaded
from harness.sources.stored import find_distfile, keep_distfile
from harness.store.files import file_digest


def fetch(build: Build) -> None:
    port = build.port
    progress = functools.partial(show_download, build.observer, port.origin)
    build.log.line(f"===>  Fetching all distfiles required by {port.pkgname} for building")
    for number, source in enumerate(downloaded(port)):
        file = distfile_of(port, source)
        if found := find_distfile(build.cache, file):
            build.distfiles[file.name] = found
            continue
        from harness.sources.fetch import Fetcher

        if not (source.url and source.url[0].startswith("file:")):
            build.jail.base.need_network(file.name)
        folder = build.scratch / f"download{number}"
        folder.mkdir()
        fetcher = Fetcher(port, build.jail.archive, lambda line: build.log.line("=>" + line[1:]), progress)
        build.distfiles[file.name] = fetcher.fetch(source, folder, file)


def checksum(build: Build) -> None:
    for source in downloaded(build.port):
        file = distfile_of(build.port, source)
        path = build.distfiles[file.name]
        found, size = file_digest(path), path.stat().st_size
        hint = f"if upstream really changed the file, check why, then run `harness makesum {build.port.origin}`"
        if found != file.sha256:
            build.log.line(f"=> SHA256 Checksum mismatch for {file.name}.")
            raise PortError(f"checksum mismatch for {file.name}: distinfo has {file.sha256}, the file {found}", hint)
        if size != file.size:
            raise PortError(f"size mismatch for {file.name}: distinfo has {file.size}, the file {size}", hint)
        build.log.line(f"=> SHA256 Checksum OK for {file.name}.")
        build.distfiles[file.name] = keep_distfile(build.cache, file, path)
