"""Which versions upstream has."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from harness.errors import HostError, InputError
from harness.jail.jail import Jail
from harness.recipe.port import Port
from harness.sources.distfiles import tag_of
from harness.sources.download import download
from harness.sources.pypi import source_distributions
from harness.text import without_credentials

_EARLY = re.compile(r"~|(?<![a-z])(?:alpha|beta|pre|rc|dev|[ab](?=\d))", re.IGNORECASE)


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


def versions_on_pypi(name: str) -> list[str]:
    return [str(package.version) for package in source_distributions(name) if not package.is_yanked]


def _matching(names: Iterable[str], example: str, version: str) -> list[str]:
    """The versions in those names that have the example's form."""
    before, found, after = example.partition(version)
    if not found:
        raise Unknown(f'"{example}" does not hold the version')
    pattern = re.compile(rf"{re.escape(before)}(\d[A-Za-z0-9+.~-]*?){re.escape(after)}")
    return [match[1] for name in names if (match := pattern.fullmatch(name))]


def _tags(repository: str) -> list[str]:
    argv = ["git", "ls-remote", "--tags", "--refs", "--", repository]
    done = subprocess.run(argv, capture_output=True, text=True, env=os.environ | {"GIT_TERMINAL_PROMPT": "0"})
    if done.returncode:
        raise HostError(without_credentials(f"cannot list the tags of {repository}: {done.stderr.strip()}"))
    return re.findall(r"refs/tags/(\S+)", done.stdout)


def _listed(url: str, version: str, jail: Jail) -> list[str]:
    """From the listing of the first folder in the URL whose entry holds the version."""
    parts = urlsplit(url)
    steps = parts.path.split("/")
    at = next((index for index, step in enumerate(steps) if version in unquote(step)), len(steps) - 1)
    folder = "/".join(steps[:at]) + "/"
    if parts.scheme == "file":
        names = os.listdir(url2pathname(folder))
    else:
        with jail.cache.scratch() as scratch:
            download(parts._replace(path=folder, query="").geturl(), scratch / "page", lambda *_: None)
            links = re.findall(
                r"""href=["']?([^"'\s>?#]+)""", (scratch / "page").read_text(errors="replace"), re.IGNORECASE
            )
        names = [unquote(link).rstrip("/").rpartition("/")[2] for link in links]
    return _matching(names, unquote(steps[at]), version)


def versions_of(port: Port, jail: Jail) -> list[str]:
    """Of the first source that follows the port's version."""
    version = port.recipe.version
    for source in (source for source in port.recipe.source if source.version in (None, version)):
        if source.pypi:
            return versions_on_pypi(source.pypi)
        if source.debian:
            names = (Path(path).name for path in jail.archive.source_files(source.debian))
            return [match[1] for name in names if (match := re.search(r"_(.+?)(?:\.orig)?\.tar", name))]
        if source.github:
            site = os.environ.get("HARNESS_GITHUB_URL", "https://github.com").rstrip("/")
            return _matching(_tags(f"{site}/{source.github}"), tag_of(port, source), version)
        if source.url:
            return _listed(source.url[0], version, jail)
    raise Unknown("it has only local sources, or pinned commits")
