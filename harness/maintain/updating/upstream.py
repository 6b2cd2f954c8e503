"""Which versions upstream has."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from harness.credentials import without_credentials
from harness.errors import HostError, InputError, PortError
from harness.jail.jail import Jail
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.download import download
from harness.sources.git import list_tags
from harness.sources.kinds.pypi import versions_on_pypi
from harness.sources.names import ARCHIVE_ENDING, tag_of, version_pattern

_EARLY = re.compile(r"~|(?<![a-z])(?:alpha|beta|pre|rc|dev|[ab](?=\d))", re.IGNORECASE)
_RELEASE_WORDS = ("alpha", "beta", "pre", "rc", "dev", "post", "pl", "patch")
_FORGE = re.compile(
    r"(https?://.+?)/(?:(?:-/archive|releases/download)/([^/]+)/[^/]+|"
    rf"archive/(?:refs/tags/)?([^/]+?)(?:/[^/]+?)?{ARCHIVE_ENDING})"
)
_MOST_PAGE = 64 << 20


class Unknown(InputError):
    """This source has no list of versions."""


def order(version: str) -> list[tuple[int, int, str]]:
    """1.9 < 1.10~rc1 < 1.10 < 1.10.1."""
    parts = re.findall(r"\d+|[A-Za-z]+|~", version)
    early = ("~", "alpha", "beta", "pre", "rc", "dev")
    keys = [
        (2, int(part), "")
        if part.isdecimal()
        else (-1 if part.lower() in early or (part in "ab" and more) else 1, 0, part)
        for part, more in zip(parts, [*parts[1:], ""], strict=True)
    ]
    return [*keys, (0, 0, "")]


def newest(versions: Iterable[str], current: str = "") -> str | None:
    """A pre-release counts only for a port that is on one."""
    valid = (version for version in versions if re.fullmatch(r"\d[A-Za-z0-9+.~-]*", version))
    return max((v for v in valid if _EARLY.search(current) or not _EARLY.search(v)), key=order, default=None)


def _matching(names: Iterable[str], example: str, version: str) -> list[str]:
    """The versions in those names that have the example's form."""
    first, *rest = map(re.escape, re.split(version_pattern(version), example))
    if not rest:
        raise Unknown(f'"{example}" does not hold the version')
    pattern = re.compile(first + r"(?P<version>\d[A-Za-z0-9+.~-]*?)" + "(?P=version)".join(rest))
    found = [match["version"] for name in names if (match := pattern.fullmatch(name))]
    # a-2.0-win64.zip and a-2.0-docs.zip lie beside a-2.0.zip.
    known = {*_words(version), *_RELEASE_WORDS}
    if not (found := [each for each in found if known.issuperset(_words(each))]):
        raise Unknown(f'upstream lists nothing like "{example}"')
    return found


def _words(version: str) -> list[str]:
    """Less one letter straight after a number, as in 1.1.1w and 9.6p1."""
    return re.findall(r"[a-z]{2,}|(?<![a-z\d])[a-z]", version.lower())


def _listed(url: str, version: str, jail: Jail) -> list[str]:
    """From the listing of the first folder in the URL whose entry holds the version."""
    parts = urlsplit(url)
    steps = parts.path.split("/")
    holders = (index for index, step in enumerate(steps) if re.search(version_pattern(version), unquote(step)))
    at = next(holders, len(steps) - 1)
    folder = parts._replace(path="/".join(steps[:at]) + "/", query="", fragment="")
    try:
        if parts.scheme == "file":
            names = os.listdir(url2pathname(folder.path))
        else:
            with jail.cache.scratch() as scratch:
                download(folder.geturl(), scratch / "page", lambda *_: None)
                with (scratch / "page").open(errors="replace") as page:
                    links = re.findall(r"""href=["']?([^"'\s>?#]+)""", page.read(_MOST_PAGE), re.IGNORECASE)
            names = [unquote(link).rstrip("/").rpartition("/")[2] for link in links]
    except (PortError, FileNotFoundError, NotADirectoryError):
        raise Unknown(f"{without_credentials(folder.geturl())} has no listing") from None
    return _matching(names, unquote(steps[at]), version)


def _of_url(url: str, version: str, jail: Jail) -> list[str]:
    """A forge lists no folders, but its URLs name the repository and the tag."""
    if forge := _FORGE.fullmatch(url):
        with suppress(HostError):  # it may be a plain server with such folders
            return _matching(list_tags(forge[1]), unquote(forge[2] or forge[3]), version)
    return _listed(url, version, jail)


def versions_of(port: Port, jail: Jail) -> list[str]:
    """Of the first source that follows the port's version."""
    version, unknown = port.recipe.version, list[Unknown]()
    for source in (source for source in port.recipe.source if source.version in (None, version)):
        try:
            if found := _of_source(port, source, jail):
                return found
        except Unknown as error:
            unknown.append(error)
    raise unknown[0] if unknown else Unknown("it has only local sources, or pinned commits")


def _of_source(port: Port, source: Source, jail: Jail) -> list[str]:
    version = port.recipe.version
    if source.github and not (source.commit and not source.tag):
        tag, site = tag_of(port, source), os.environ.get("HARNESS_GITHUB_URL", "https://github.com").rstrip("/")
        return _matching(list_tags(f"{site}/{source.github}") if version in tag else [], tag, version)
    if source.url:
        if version not in unquote(urlsplit(source.url[0]).path):
            raise Unknown("its URL's path does not hold the version")
        return _of_url(source.url[0], version, jail)
    if source.pypi:
        found = versions_on_pypi(source.pypi)
    elif source.debian:
        names = (Path(path).name for path in jail.archive.source_files(source.debian))
        found = [match[1] for name in names if (match := re.search(r"_(.+?)(?:\.orig)?\.tar", name))]
    else:
        return []
    if not found:
        raise Unknown(f"{'Debian' if source.debian else 'the index'} has no source of {source.pypi or source.debian}")
    return found
