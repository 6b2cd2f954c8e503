"""`url:`, a file on a server or on this machine."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from harness.credentials import without_credentials
from harness.errors import HostError, PortError
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.kinds.protocol import Place, SourceKind, Wanted
from harness.sources.names import ARCHIVE_ENDING, version_pattern
from harness.sources.versions import Unlisted, versions_like

if TYPE_CHECKING:
    from harness.sources.access.reach import Reach
    from harness.sources.fetch import Fetcher


_FORGE = re.compile(
    r"(https?://.+?)/(?:(?:-/archive|releases/download)/([^/]+)/[^/]+|"
    rf"archive/(?:refs/tags/)?([^/]+?)(?:/[^/]+?)?{ARCHIVE_ENDING})"
)
_MOST_PAGE = 64 << 20


class Url(SourceKind):
    def file_name(self, port: Port, source: Source) -> str:
        name = unquote(urlsplit(source.url[0]).path).rstrip("/").rpartition("/")[2]
        # Forges name an archive after its tag alone, so two dependencies often share a name.
        return f"{source.serves.partition(':')[2]}-{name}" if source.serves else name

    def places(self, fetcher: "Fetcher", wanted: Wanted) -> list[Place]:
        return [fetcher.place_at(url, wanted) for url in wanted.source.url]

    def versions(self, fetcher: "Fetcher", source: Source) -> list[str]:
        from harness.sources.git import list_tags

        url, version = source.url[0], fetcher.port.recipe.version
        if version not in unquote(urlsplit(url).path):
            raise Unlisted("its URL's path does not hold the version")
        # A forge lists no folders, but its URLs name the repository and the tag.
        if forge := _FORGE.fullmatch(url.partition("?")[0]):
            with suppress(HostError, PortError):  # it may be a plain server with such folders
                return versions_like(unquote(forge[2] or forge[3]), version, list_tags(fetcher.reach, forge[1]))
        return _listed(fetcher.reach, url, version)


def _listed(reach: "Reach", url: str, version: str) -> list[str]:
    """From the listing of the first folder in the URL whose entry holds the version."""
    from harness.sources.download import about

    parts = urlsplit(url)
    steps = parts.path.split("/")
    holders = (index for index, step in enumerate(steps) if re.search(version_pattern(version), unquote(step)))
    at = next(holders, len(steps) - 1)
    folder = parts._replace(path="/".join(steps[:at]) + "/", query="", fragment="").geturl()
    try:
        with about(folder):
            names = os.listdir(reach.file(folder)) if parts.scheme == "file" else _linked_names(reach, folder)
    except (PortError, FileNotFoundError, NotADirectoryError):
        raise Unlisted(f"{without_credentials(folder)} has no listing") from None
    return versions_like(unquote(steps[at]), version, names)


def _linked_names(reach: "Reach", url: str) -> list[str]:
    from harness import web
    from harness.sources.access.transport import session_within
    from harness.text import decode

    with session_within(reach) as session, web.get(session, url) as response:
        web.check(response)
        try:
            page = decode(response.raw.read(_MOST_PAGE, decode_content=True), "replace")
        except web.NETWORK_ERRORS as error:
            raise HostError(web.reason(error)) from None
    links = re.findall(r"""href=["']?([^"'\s>?#]+)""", page, re.IGNORECASE)
    return [unquote(link).rstrip("/").rpartition("/")[2] for link in links]
