"""From what build files look for to the names of Debian packages."""

import gzip
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.jail.jail import Jail
from harness.maintain.drafting.survey.model import Wanted
from harness.store.files import digest

Index = Mapping[str, str]  # from "KIND NAME", in lower case, to a package
_FILE = re.compile(
    rb"^usr/(?:(?:share|lib(?:/[\w-]+-linux-\w+)?)/(?:pkgconfig/([^/\s]+)\.pc"
    rb"|(?:cmake/[^/\s]+|[^/\s]+/cmake|[^/\s]+)/([^/\s]+?)(?:Config|-config)\.cmake)|bin/([^/\s]+)) +(\S+)$",
    re.MULTILINE,
)


class _Table(msgspec.Struct, rename="kebab"):
    always: frozenset[str]
    cmake: dict[str, list[str]]
    pkg_config: dict[str, list[str]]
    program: dict[str, list[str]]


class Mapped(NamedTuple):
    build: list[str]
    lib: list[str]
    optional: list[str]  # names that the build can do without
    unknown: list[Wanted]


def debian_packages(wanted: Iterable[Wanted], index: Callable[[], Index]) -> Mapped:
    """`index` is asked only for a required name that the table lacks."""
    table = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=_Table)
    rows = {"cmake": table.cmake, "pkg-config": table.pkg_config, "program": table.program}
    mapped = Mapped([], [], [], [])
    for item in dict.fromkeys(wanted):
        name = item.name.lower()
        whole, is_part, _ = name.partition("::")
        packages = rows[item.kind].get(name)
        if packages == [] or (is_part and not packages) or not re.fullmatch(r"[\w+.:-]+", name):
            continue
        if not item.required and not (packages and whole in table.always):
            mapped.optional.extend([] if is_part else [item.name])
        elif found := packages or _looked_up(item, index()):
            for package in (*found, *(["pkgconf"] if item.kind == "pkg-config" else [])):
                (mapped.lib if package.startswith("lib") else mapped.build).append(package)
        else:
            mapped.unknown.append(item)
    return mapped


def _looked_up(item: Wanted, index: Index) -> list[str]:
    """A project's own Find module mostly asks pkg-config, and meson tries CMake's files too."""
    name = item.name.lower()
    others = [] if item.kind == "program" else [f"cmake {name}", f"pkg-config {name}", f"pkg-config lib{name}"]
    return [index[key] for key in (f"{item.kind} {name}", *others) if key in index][:1]


def debian_index(jail: Jail) -> Index:
    """From the archive's lists of files, about 50 MiB. They only suggest names, so no signature is checked."""
    suite = jail.base.distribution.name
    key = digest(["files", suite, jail.architecture])
    if (known := jail.cache.load("resolutions", key, dict[str, str])) is not None:
        return known
    jail.base.need_network("Debian's lists of files")
    jail.base.notify("Fetching Debian's lists of files")
    index: dict[str, str] = {}
    with jail.cache.scratch() as folder:
        for part in (jail.architecture, "all"):
            jail.archive.fetch(f"dists/{suite}/main/Contents-{part}.gz", folder / part)
            add_contents(index, folder / part)
    jail.cache.save("resolutions", key, index)
    return index


def add_contents(index: dict[str, str], contents: Path) -> None:
    """Where several packages have the file, the shortest name is mostly the plain one."""
    with gzip.open(contents) as file:
        while piece := file.read(1 << 24) + file.readline():
            for *names, owners in _FILE.findall(piece):
                kind = ("pkg-config", "cmake", "program")[[bool(name) for name in names].index(True)]
                key = f"{kind} {b''.join(names).decode(errors='replace').lower()}"
                packages = [owner.rpartition("/")[2] for owner in owners.decode(errors="replace").split(",")]
                index[key] = min([*packages, index.get(key, packages[0])], key=lambda name: (len(name), name))
