"""Which of the host's apt sources is Debian's own archive."""

import math
import platform
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from harness.errors import InputError
from harness.text import read_text

_DEBIAN_KEYS = re.compile(r"/debian-archive-[\w-]+\.(gpg|pgp|asc)")
_SUITES = re.compile(r"(bullseye|bookworm|trixie|forky|duke|sid|testing|(old|oldold|un)?stable)(-backports)?")
_DEBIAN_FILES = ("sources.list", "debian.list", "debian.sources")


def ask(*argv: str) -> list[str]:
    if not shutil.which(argv[0]):
        return []
    return subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout.splitlines()


def apt_path(name: str) -> Path | None:
    """A file or folder of apt's settings, such as Dir::Etc::netrc."""
    found = re.fullmatch(r"path='(.+)'", "".join(ask("apt-config", "shell", "path", f"{name}/f")))
    return Path(found[1]) if found else None


def host_mirror() -> str | None:
    """Only a fetched Release file says whose an archive is. Without one, the source must look like Debian's alone."""
    signed = ask("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian")
    for url in signed or _unfetched():
        for address in _listed(url) if url.startswith("mirror+file:") else [url]:
            if address.startswith(("http:", "https:", "file:")):
                return address
    return None


def _unfetched() -> list[str]:
    """The sources that trust Debian's keys; else those in Debian's own files that name no key, on Debian itself."""
    query = ("apt-get", "indextargets", "--format")
    others = set(ask(*query, "$(REPO_URI)"))  # fetched, and so known not to be Debian's
    by_key, by_place = [], []
    for line in ask(*query, "$(REPO_URI) $(RELEASE) $(SOURCESENTRY)", "--no-release-info", "Component: main"):
        url, suite, entry = line.split(" ", 2)
        if url not in others and _SUITES.fullmatch(suite):
            file, _, number = entry.rpartition(":")
            keys = _keys(Path(file), int(number))
            by_key += [url] if _DEBIAN_KEYS.search(keys) else []
            by_place += [url] if not keys and Path(file).name in _DEBIAN_FILES else []
    return by_key or (by_place if _is_debian() else [])


def _is_debian() -> bool:
    """Ubuntu has /etc/debian_version too."""
    with suppress(OSError):
        return platform.freedesktop_os_release().get("ID") == "debian"
    return False


def _keys(file: Path, number: int) -> str:
    """What an entry is signed by. apt counts the lines of a list, and the stanzas of a .sources file."""
    lines = read_text(file).split("\n")
    if file.suffix != ".sources":
        return "".join(re.findall(r"(?i)^[^#]*\bsigned-by=(\S+)", lines[number - 1]))
    stanzas = re.split(r"\n\n+", "\n".join(line for line in lines if not line.startswith("#")).strip())
    return "".join(re.findall(r"(?im)^Signed-By:\s*(.+)", "".join(stanzas[number - 1 : number])))


def _listed(url: str) -> Iterator[str]:
    """The whole mirrors of a list as apt-transport-mirror(1) has it, the lowest priority number first."""
    rows = []
    with suppress(InputError):
        rows = [line.split() for line in read_text(Path(unquote(urlsplit(url).path).rstrip("/"))).splitlines()]
    ranked = []
    for address, *tags in (row for row in rows if row and not row[0].startswith("#")):
        priority = next((int(tag[9:]) for tag in tags if re.fullmatch(r"priority:\d+", tag)), math.inf)
        ranked.append((any(not tag.startswith("priority:") for tag in tags), priority, address))
    return (address for *_, address in sorted(ranked, key=lambda row: row[:2]))
