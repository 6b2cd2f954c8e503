"""`pypi:`, a source distribution on pip's indexes."""

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.errors import PortError
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.kinds.protocol import Place, SourceKind, Wanted
from harness.sources.names import ARCHIVE_ENDING, version_of
from harness.sources.versions import Unlisted

if TYPE_CHECKING:
    from harness.sources.fetch import Fetcher


class SourceDistribution(SourceKind):
    def is_release(self, port: Port, source: Source, name: str) -> bool:
        project = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", str(source.pypi))))
        return bool(re.fullmatch(f"(?i){project}-{re.escape(version_of(port, source))}{ARCHIVE_ENDING}", name))

    def places(self, fetcher: "Fetcher", wanted: Wanted) -> Iterator[Place]:
        from harness.sources.download import download
        from harness.sources.pip import pip_session, source_distributions

        source, name, verified, _ = wanted
        offered = source_distributions(str(source.pypi))
        matching = [package for package in offered if package.filename == name]
        if not matching and name == source.file:
            matching = [package for package in offered if self.is_release(fetcher.port, source, package.filename)]
        if not matching:
            versions = ", ".join(str(package.version) for package in offered[-5:])
            hint = f"its latest: {versions}" if offered else "it has none of any version: check the name"
            release = f"{source.pypi} {version_of(fetcher.port, source)}"
            raise PortError(f"pip's index has no source distribution of {release}", hint)
        for package in matching:
            meter = functools.partial(fetcher.progress, package.filename)
            get = functools.partial(download, package.url, progress=meter, session=pip_session(), verified=verified)
            yield Place(name or package.filename, f"pypi:{package.filename}", get)

    def versions(self, fetcher: "Fetcher", source: Source) -> list[str]:
        if found := versions_on_pypi(str(source.pypi)):
            return found
        raise Unlisted(f"the index has no source of {source.pypi}")


def versions_on_pypi(name: str) -> list[str]:
    from harness.sources.pip import source_distributions

    return [str(package.version) for package in source_distributions(name) if not package.is_yanked]
