"""Source distributions, from the indexes that the user's pip is set to."""

import ast
import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import requests
from packaging.utils import canonicalize_name
from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, NoSuchProjectError, ProjectPage, PyPISimple
from pypi_simple.errors import UnsupportedContentTypeError, UnsupportedRepoVersionError
from requests.adapters import HTTPAdapter, Retry

from harness.credentials import without_credentials
from harness.errors import HostError
from harness.sources.download import ATTEMPTS, new_session, stall_seconds


@functools.cache
def _pip_settings() -> dict[str, str]:
    # -P, since the current folder may be a recipe's, from which nothing may be imported.
    own = [sys.executable, "-P", "-m", "pip"] if importlib.util.find_spec("pip") else None
    pip = own or [shutil.which("pip") or shutil.which("pip3") or ""]
    listed = subprocess.run([*pip, "config", "list"], capture_output=True, text=True).stdout if pip[0] else ""
    values = dict(line.split("=", 1) for line in listed.splitlines() if "=" in line)
    settings = {}
    for name in ("index-url", "extra-index-url", "cert", "proxy"):
        written = [values[key] for part in ("download", "install", "global") if (key := f"{part}.{name}") in values]
        variable = os.environ.get("PIP_" + name.upper().replace("-", "_"))
        settings[name] = variable or (ast.literal_eval(written[0]) if written else "")
    return settings


def pip_session() -> requests.Session:
    settings, session = _pip_settings(), new_session()
    session.verify = settings["cert"] or True
    if settings["proxy"]:
        session.proxies = dict.fromkeys(("http", "https"), settings["proxy"])
    return session


def source_distributions(project: str) -> list[DistributionPackage]:
    """Those of all indexes, the main index's first. Each `url` holds the index's credentials where it needs them."""
    settings = _pip_settings()
    found, faults = [], []
    for index in (settings["index-url"] or PYPI_SIMPLE_ENDPOINT, *settings["extra-index-url"].split()):
        try:
            found += [package for package in _packages(index, project) if package.package_type == "sdist"]
        except (requests.RequestException, UnsupportedContentTypeError, UnsupportedRepoVersionError) as error:
            faults.append(without_credentials(f"{index}: {error}"))
    if faults and not found:
        raise HostError(f"cannot list {project}: {faults[0]}", "check the network and pip's index-url")
    return found


def _packages(index: str, project: str) -> list[DistributionPackage]:
    if index.startswith("file:"):
        page = Path(url2pathname(urlsplit(index).path)) / canonicalize_name(project) / "index.html"
        return ProjectPage.from_html(project, page.read_bytes(), page.as_uri()).packages if page.is_file() else []
    session = pip_session()
    retry = Retry(ATTEMPTS - 1, backoff_factor=0.25, status_forcelist=(429, 500, 502, 503, 504))
    session.mount(index, HTTPAdapter(max_retries=retry))
    with PyPISimple(index, session=session) as client:
        try:
            return client.get_project_page(project, timeout=stall_seconds()).packages
        except NoSuchProjectError:
            return []
