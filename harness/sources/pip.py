"""Source distributions and wheels, from the indexes that the user's pip is set to."""

import ast
import functools
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote, urlsplit

import requests
from msgspec import Struct
from requests.utils import get_auth_from_url

from harness import web
from harness.credentials import without_credentials
from harness.errors import HarnessError, HostError
from harness.sources.access.addresses import parse_address
from harness.sources.names import ARCHIVE_ENDING

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage


class PipSettings(Struct, frozen=True):
    indexes: tuple[str | None, ...]  # the main one first, which is None if pip uses its default
    certificates: str | None
    proxy: str | None
    find_links: tuple[str, ...] = ()


@functools.cache
def _configured(own_file: str | None) -> dict[str, str]:
    # -P, since the current folder may be a recipe's, from which nothing may be imported.
    own = [sys.executable, "-P", "-m", "pip"] if importlib.util.find_spec("pip") else None
    pip = own or [shutil.which("pip") or shutil.which("pip3") or ""]
    listed = subprocess.run([*pip, "config", "list"], capture_output=True, text=True).stdout if pip[0] else ""
    return dict(line.split("=", 1) for line in listed.splitlines() if "=" in line)


def pip_setting(name: str) -> str | None:
    if variable := os.environ.get("PIP_" + name.upper().replace("-", "_")):
        return variable
    values = _configured(os.environ.get("PIP_CONFIG_FILE"))
    written = [values[key] for part in ("download", "install", "global") if (key := f"{part}.{name}") in values]
    return ast.literal_eval(written[0]) or None if written else None


def pip_settings() -> PipSettings:
    indexes = (pip_setting("index-url"), *(pip_setting("extra-index-url") or "").split())
    no_index = (pip_setting("no-index") or "").lower() in ("1", "y", "yes", "t", "true", "on")
    links = tuple(map(os.path.expanduser, (pip_setting("find-links") or "").split()))
    certificates = os.path.expanduser(pip_setting("cert") or "") or None
    return PipSettings(() if no_index else indexes, certificates, pip_setting("proxy"), links)


class _AsPip(web.Transport):
    def __init__(self) -> None:
        super().__init__()
        self._settings = pip_settings()

    def proxy(self, url: str) -> str | None:
        return self._settings.proxy or super().proxy(url)

    def certificates(self) -> str | None:
        return self._settings.certificates or super().certificates()

    def is_trusted(self, url: str) -> bool:
        """A host that is listed with no port is trusted on every port."""
        parts, listed = urlsplit(url), (pip_setting("trusted-host") or "").lower().split()
        return parts.hostname in listed or _server(url)[1] in listed or f"{_server(url)[1]}:443" in listed

    def client_certificate(self) -> str | None:
        return os.path.expanduser(pip_setting("client-cert") or "") or None

    def login(self, url: str) -> tuple[str, str] | None:
        """An index's login also serves the files that it keeps on the same server."""
        for index in filter(None, (*self._settings.indexes, *self._settings.find_links)):
            if _server(index) == _server(url) and any(login := get_auth_from_url(index)):
                return login
        return super().login(url)


def _server(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.rpartition("@")[2].lower()


def pip_session() -> requests.Session:
    """It goes wherever an index points: the user chose the index, and a recipe only names a project."""
    return web.new_session(_AsPip())


def source_distributions(project: str) -> list["DistributionPackage"]:
    return distributions(project, "sdist")


def distributions(project: str, kind: Literal["sdist", "wheel"]) -> list["DistributionPackage"]:
    """Those of all indexes, the main index's first, and then those of `find-links`."""
    from packaging.utils import canonicalize_name
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    name, settings, found, faults = canonicalize_name(project), pip_settings(), [], []
    indexes = [index or PYPI_SIMPLE_ENDPOINT for index in settings.indexes]
    for place in (*indexes, *settings.find_links):
        try:
            if place in indexes:
                listed = _page(f"{place.rstrip('/')}/{name}/", project)
            else:
                listed = [each for each in _linked(place, project) if canonicalize_name(each.project or "") == name]
            found += [package for package in listed if package.package_type == kind]
        except HarnessError as error:
            faults.append((f"{without_credentials(place)}: {error.message}", error.hint))
    if faults and not found:
        hint = faults[0][1] or "check the network and pip's index-url"
        raise HostError(f"cannot list {project}: {faults[0][0]}", hint)
    return found


def _linked(place: str, project: str) -> list["DistributionPackage"]:
    """A place of `find-links` is a folder of files, one file, or a page of links."""
    from pypi_simple import DistributionPackage, Link

    local = address.file if (address := parse_address(place)) and address.scheme == "file" else None
    if local and local.is_dir():
        urls = [path.as_uri() for path in sorted(local.iterdir())]
    elif re.search(rf"(\.whl|{ARCHIVE_ENDING})$", urlsplit(place).path):
        urls = [local.as_uri() if local else place]
    else:
        return _page(place, project)
    links = (Link(unquote(urlsplit(url).path.rpartition("/")[2]), url, {}) for url in urls)
    return [DistributionPackage.from_link(link, project) for link in links]


def _page(url: str, project: str) -> list["DistributionPackage"]:
    from pypi_simple import ACCEPT_ANY, ProjectPage, UnsupportedContentTypeError, UnsupportedRepoVersionError

    try:
        if (address := parse_address(url)) and address.scheme == "file":
            page = Path(address.path, "index.html" if url.endswith("/") else "").absolute()
            return ProjectPage.from_html(project, page.read_bytes(), page.as_uri()).packages if page.is_file() else []
        with pip_session() as session, web.get(session, url, {"Accept": ACCEPT_ANY}) as answer:
            if answer.status_code == 404:
                return []
            web.check(answer)
            return ProjectPage.from_response(answer, project).packages
    except (ValueError, UnsupportedContentTypeError, UnsupportedRepoVersionError):
        raise HostError("its answer is not the page of an index") from None
    except web.NETWORK_ERRORS as error:
        raise HostError(web.reason(error)) from None
