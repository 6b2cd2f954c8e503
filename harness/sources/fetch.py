"""Get a source's distfile from wherever its kind says. A new kind is a function and a row here."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

from harness.credentials import without_credentials
from harness.errors import HarnessError, HostError, PortError
from harness.recipe.port import Distfile, Port
from harness.recipe.rules import source_kind
from harness.recipe.schema import Source
from harness.sources.distfiles import fixed_name, is_release
from harness.sources.download import Progress, download
from harness.sources.git import archive_commit
from harness.sources.names import ARCHIVE_ENDING, tag_of, version_of
from harness.store.files import file_digest

Place = tuple[str, str, Callable[[Path], None]]  # the file's name, where it is in words, and how to get it


class DebianArchive(Protocol):
    def source_files(self, name: str) -> list[str]: ...

    def fetch(self, path: str, target: Path) -> None: ...


@dataclass(frozen=True)
class Fetcher:
    port: Port
    archive: DebianArchive
    log: Callable[[str], None]
    progress: Callable[[str, int, int | None], None]
    trusted: bool = False  # the user typed the port's addresses on the command line, so they may lead anywhere

    def fetch(self, source: Source, folder: Path, expected: Distfile | None = None) -> Path:
        """The file, in the folder under its own name.

        Places are tried until one has the expected content. If none has, a wrong file is the result: judging it is
        the checksum phase's job.
        """
        errors: list[HarnessError] = []
        wrong = None
        for name, where, get in self._places(source, expected, errors):
            self.log(f"=> Attempting to fetch {without_credentials(where)}")
            partial = folder / f".{len(errors)}.partial"
            try:
                get(partial)
                if expected and file_digest(partial) == expected.sha256:
                    return partial.rename(folder / name)
                if _is_web_page(name, partial):
                    raise HostError(f"{without_credentials(where)}: sent a web page in place of {name}")
                wrong = partial.rename(folder / name)
                if expected is None:
                    return wrong
                raise PortError(f"{without_credentials(where)}: has other content")
            except HarnessError as error:
                errors.append(error)
                self.log(f"=> {error.message}")
        if wrong:
            return wrong
        kind = HostError if any(isinstance(error, HostError) for error in errors) else PortError
        hint = errors[-1].hint or "check the source's address, or add `mirrors:`"
        raise kind("Couldn't fetch it: " + "; ".join(error.message for error in errors), hint)

    def _places(self, source: Source, expected: Distfile | None, errors: list[HarnessError]) -> Iterator[Place]:
        name = expected.name if expected else fixed_name(self.port, source)
        try:
            yield from _KINDS[source_kind(source)](self, source, name)
        except HarnessError as error:
            errors.append(error)
        for url in source.mirrors:
            if name:
                yield self._url(name, url + quote(name) if url.endswith("/") else url)

    def _meter(self, name: str) -> Progress:
        return functools.partial(self.progress, name)

    def _url(self, name: str, url: str) -> Place:
        return name, url, lambda target: download(url, target, self._meter(name))

    def _urls(self, source: Source, name: str | None) -> Iterator[Place]:
        return (self._url(str(name), url) for url in source.url)

    def _github(self, source: Source, name: str | None) -> Iterator[Place]:
        site = os.environ.get("HARNESS_GITHUB_URL", "https://github.com").rstrip("/")
        yield self._url(str(name), f"{site}/{source.github}/archive/{quote(tag_of(self.port, source))}.tar.gz")

    def _git(self, source: Source, name: str | None) -> Iterator[Place]:
        yield str(name), str(source.git), functools.partial(archive_commit, str(source.git), str(source.commit))

    def _pypi(self, source: Source, name: str | None) -> Iterator[Place]:
        from harness.sources.pypi import pip_session, source_distributions

        offered = source_distributions(str(source.pypi))
        matching = [p for p in offered if p.filename == name]
        matching = matching or [p for p in offered if is_release(self.port, source, p.filename) and name == source.file]
        if not matching:
            versions = ", ".join(str(package.version) for package in offered[-5:]) or "none"
            wanted = f"{source.pypi} {version_of(self.port, source)}"
            raise PortError(f"pip's index has no source distribution of {wanted}", f"its latest: {versions}")
        for package in matching:
            meter = self._meter(package.filename)
            get = functools.partial(download, package.url, progress=meter, session=pip_session())
            yield name or package.filename, f"pypi:{package.filename}", get

    def _debian(self, source: Source, name: str | None) -> Iterator[Place]:
        package = str(source.debian)
        # No index is needed for Debian's own name, so a file that has left it is still found in a snapshot.
        if name and name.startswith(f"{package}_"):
            paths = [f"pool/main/{package[:4] if package.startswith('lib') else package[0]}/{package}/{name}"]
        else:
            offered = self.archive.source_files(package)
            paths = [path for path in offered if is_release(self.port, source, Path(path).name)][:1]
            if not paths:
                names = ", ".join(sorted({Path(path).name for path in offered})) or "nothing"
                wanted = f"{package} {version_of(self.port, source)}"
                raise PortError(f"Debian has no upstream tarball of {wanted}", f"it has {names}")
        for path in paths:
            yield name or Path(path).name, f"debian:{path}", functools.partial(self.archive.fetch, path)


_KINDS: dict[str, Callable[[Fetcher, Source, str | None], Iterator[Place]]] = {
    "url": Fetcher._urls,
    "github": Fetcher._github,
    "git": Fetcher._git,
    "pypi": Fetcher._pypi,
    "debian": Fetcher._debian,
}


def _is_web_page(name: str, path: Path) -> bool:
    """What a proxy or a captive portal answers, with status 200."""
    with path.open("rb") as file:
        start = file.read(512).lstrip().lower()
    return bool(re.search(ARCHIVE_ENDING + "$", name)) and start.startswith((b"<!doctype html", b"<html"))
