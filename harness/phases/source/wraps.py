"""Fetches what a project's meson wraps name. Many a wrap is only a fallback, so a failure waits until meson asks."""

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import HarnessError, PortError
from harness.phases.source.downloader import Downloader
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.distfiles import distfile_of
from harness.sources.kinds.path import local_path
from harness.store.files import digest, make_folder

if TYPE_CHECKING:
    from harness.sources.served.subprojects import Subprojects
    from harness.sources.served.wish import Wish

# All that it takes to know a project's wraps, and which of its subprojects it has already.
_TELLING = re.compile(r"(subprojects/[^/]+/)*(meson\.build|subprojects/([^/]+\.wrap|package(files|cache)/.+))")
_failed: dict[tuple[Path, str], HarnessError] = {}  # by build and source, so that no build waits for a server twice


class Undeclared(PortError):
    """The wrap pins nothing, and the recipe has no entry for it."""


def has_wraps_served(port: Port) -> bool:
    return bool(port.checkout) or any(s.wraps or (s.serves or "").startswith("wrap:") for s in port.recipe.source)


def fetch_wraps(downloader: Downloader) -> None:
    """Into the cache."""
    if has_wraps_served(downloader.port):
        for top in _outlines(downloader, downloader.port):
            gather(downloader, top)


def gather(downloader: Downloader, top: Path) -> "Subprojects":
    from harness.sources.served.subprojects import Subprojects, WrapDownload

    def obtain(wish: "Wish", own: Source) -> Path:
        source = _source_for(downloader.port, wish, own)
        key = downloader.scratch, digest(source)
        if key not in _failed:
            try:
                path = downloader.obtain(source)
                if source is own:
                    name = distfile_of(downloader.port, own).name
                    found.self_pinned.append(WrapDownload(wish.name, name, own.sha256 or "", own.commit or ""))
                return path
            except HarnessError as error:
                _failed[key] = error
                downloader.log(f"=> {wish.name}.wrap is left out, which matters only if meson asks for it.")
        raise _failed[key]

    found = Subprojects(obtain, Path(tempfile.mkdtemp(prefix="wraps", dir=downloader.scratch)))
    found.gather(top)
    return found


def _source_for(port: Port, wish: "Wish", own: Source) -> Source:
    from harness.sources.served.wish import Wish, how_to_declare, is_pinned

    entries = [source for source in port.recipe.source if (source.serves or "").startswith("wrap:")]
    if entry := next((each for each in entries if wish.is_met_by(each) and _agree(wish, each)), None):
        return entry
    if is_pinned(own):
        return own
    old = next((each for each in entries if each.serves == wish.serves), None)
    hint = how_to_declare([wish.entry()], port.origin, instead=bool(old))
    if not old:
        raise Undeclared(f"{wish.name}.wrap wants {wish}, and a build has no network", hint)
    raise PortError(f"{wish.name}.wrap wants {wish}, but the recipe has {Wish.of(old)}", hint)


def _agree(wish: "Wish", entry: Source) -> bool:
    """A wrap whose hash has moved wants another file, even at the old address."""
    return not (wish.sha256 and entry.sha256) or wish.sha256.lower() == entry.sha256.lower()


def _outlines(downloader: Downloader, port: Port) -> list[Path]:
    """Folders with the wraps that the source will have, once it is put together."""
    tops, folder = [], Path(tempfile.mkdtemp(prefix="outline", dir=downloader.scratch))
    if port.checkout:
        from harness.sources.checkout.frozen import frozen_checkout

        frozen = frozen_checkout(port)
        names = [name for name, file in frozen.files.items() if name.startswith("subprojects/") and file.kind != "link"]
        for name in filter(_TELLING.fullmatch, names):
            make_folder((folder / "checkout" / name).parent)
            frozen.place(name, folder / "checkout" / name)
        tops += [folder / "checkout"] if names else []
    first = [] if port.checkout else [source for source in port.recipe.source if not source.serves][:1]
    for number, source in enumerate(each for each in port.recipe.source if each.wraps or each in first):
        if source.path:
            tops.append(local_path(port, source))
        elif source.extract:
            from harness.sources.unpack import unpack

            make_folder(target := folder / str(number))
            tops.append(unpack(downloader.obtain(source), "the source", target, _tells))
    return tops


def _tells(member: str) -> bool:
    return bool(_TELLING.fullmatch(member) or _TELLING.fullmatch(member.partition("/")[2]))
