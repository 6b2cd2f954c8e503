"""`github:`, the archive that GitHub makes of a tag or a commit."""

import os
from typing import TYPE_CHECKING
from urllib.parse import quote

from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.kinds.protocol import Place, SourceKind, Wanted
from harness.sources.names import tag_of
from harness.sources.versions import versions_like

if TYPE_CHECKING:
    from harness.sources.fetch import Fetcher


class GitHubArchive(SourceKind):
    def file_name(self, port: Port, source: Source) -> str:
        return f"{source.github}-{tag_of(port, source)}_GH0.tar.gz".replace("/", "-")

    def places(self, fetcher: "Fetcher", wanted: Wanted) -> list[Place]:
        tag = quote(tag_of(fetcher.port, wanted.source))
        return [fetcher.place_at(f"{_repository(wanted.source)}/archive/{tag}.tar.gz", wanted)]

    def versions(self, fetcher: "Fetcher", source: Source) -> list[str]:
        from harness.sources.git import list_tags

        if source.commit and not source.tag:
            return []
        tag, version = tag_of(fetcher.port, source), fetcher.port.recipe.version
        return versions_like(tag, version, list_tags(fetcher.reach, _repository(source)) if version in tag else [])


def _repository(source: Source) -> str:
    site = os.environ.get("HARNESS_GITHUB_URL") or "https://github.com"
    return f"{site.rstrip('/')}/{source.github}"
