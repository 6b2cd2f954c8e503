"""Source distributions and wheels, from the indexes that the user's pip is set to."""

import ast
import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

import requests
from msgspec import Struct
from requests.utils import get_auth_from_url

from harness import web
from harness.credentials import without_credentials
from harness.errors import HarnessError, HostError
from harness.sources.access.addresses import parse_address

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage


class PipSettings(Struct, frozen=True):
    indexes: tuple[str | None, ...]  # the main one first, which is None if pip uses its default
    certificates: str | None
    proxy: str | None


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
    return PipSettings(indexes, pip_setting("cert"), pip_setting("proxy"))


class _AsPip(web.Transport):
    def __init__(self) -> None:
        super().__init__()
        self._settings = pip_settings()

    def proxy(self, url: str) -> str | None:
        return self._settings.proxy or super().proxy(url)

    def certificates(self) -> str | None:
        return self._settings.certificates or super().certificates()

    def login(self, url: str) -> tuple[str, str] | None:
        """An index's login also serves the files that it keeps on the same server."""
        for index in filter(None, self._settings.indexes):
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
    """Those of all indexes, the main index's first."""
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    found, faults = [], []
    for index in (index or PYPI_SIMPLE_ENDPOINT for index in pip_settings().indexes):
        try:
            found += [package for package in _packages(index, project) if package.package_type == kind]
        except HarnessError as error:
            faults.append(f"{without_credentials(index)}: {error.message}")
    if faults and not found:
        raise HostError(f"cannot list {project}: {faults[0]}", "check the network and pip's index-url")
    return found


def _packages(index: str, project: str) -> list["DistributionPackage"]:
    from packaging.utils import canonicalize_name
    from pypi_simple import ACCEPT_ANY, ProjectPage, UnsupportedRepoVersionError

    name = canonicalize_name(project)
    try:
        if (address := parse_address(index)) and address.scheme == "file":
            page = Path(address.path, name, "index.html").absolute()
            return ProjectPage.from_html(project, page.read_bytes(), page.as_uri()).packages if page.is_file() else []
        url = f"{index.rstrip('/')}/{name}/"
        with pip_session() as session, web.get(session, url, {"Accept": ACCEPT_ANY}) as answer:
            if answer.status_code == 404:
                return []
            web.check(answer)
            return ProjectPage.from_response(answer, project).packages
    except (ValueError, UnsupportedRepoVersionError):
        raise HostError("its answer is not the page of an index") from None
    except web.NETWORK_ERRORS as error:
        raise HostError(web.reason(error)) from None
