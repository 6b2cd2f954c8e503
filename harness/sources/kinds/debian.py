"""`debian:`, the upstream tarball of a source package in Debian's archive."""

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import PortError
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.kinds.protocol import Place, SourceKind, Wanted
from harness.sources.names import ARCHIVE_ENDING, version_of
from harness.sources.versions import Unlisted

if TYPE_CHECKING:
    from harness.sources.fetch import Fetcher


class DebianTarball(SourceKind):
    def is_release(self, port: Port, source: Source, name: str) -> bool:
        start = re.escape(f"{source.debian}_{version_of(port, source)}")
        return bool(re.fullmatch(rf"{start}(\.orig)?{ARCHIVE_ENDING}", name))

    def places(self, fetcher: "Fetcher", wanted: Wanted) -> list[Place]:
        package, name = str(wanted.source.debian), wanted.name
        # No index is needed for Debian's own name, so a file that has left it is still found in a snapshot.
        if name and re.fullmatch(rf"{re.escape(package)}_[\w+.~-]+", name):
            path = f"pool/main/{package[:4] if package.startswith('lib') else package[0]}/{package}/{name}"
        else:
            path = self._listed_path(fetcher, wanted.source)
        return [Place(name or Path(path).name, f"debian:{path}", functools.partial(fetcher.archive.fetch, path))]

    def versions(self, fetcher: "Fetcher", source: Source) -> list[str]:
        names = (Path(path).name for path in fetcher.archive.source_files(str(source.debian)))
        if found := [match[1] for name in names if (match := re.search(r"_(.+?)(?:\.orig)?\.tar", name))]:
            return found
        raise Unlisted(f"Debian has no source of {source.debian}")

    def _listed_path(self, fetcher: "Fetcher", source: Source) -> str:
        offered = fetcher.archive.source_files(str(source.debian))
        for path in offered:
            if self.is_release(fetcher.port, source, Path(path).name):
                return path
        if not offered:
            hint = "give the name of the source package, which may differ from those of its binaries"
            raise PortError(f"Debian has no source package {source.debian}", hint)
        names = ", ".join(sorted({Path(path).name for path in offered}))
        release = f"{source.debian} {version_of(fetcher.port, source)}"
        raise PortError(f"Debian has no upstream tarball of {release}", f"it has {names}")
