"""`github:`, the archive that GitHub makes of a tag or a commit."""

import os
from typing import TYPE_CHECKING
from urllib.parse import quote

from msgspec.structs import replace

from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.kinds.git import GitCommit
from harness.sources.kinds.protocol import Place, SourceKind, Wanted
from harness.sources.names import tag_of
from harness.sources.versions import versions_like

if TYPE_CHECKING:
    from harness.sources.fetch import Fetcher


class GitHubArchive(SourceKind):
    def file_name(self, port: Port, source: Source) -> str:
        ending = "-full.tar" if source.submodules else "_GH0.tar.gz"
        return f"{source.github}-{tag_of(port, source)}{ending}".replace("/", "-")

    def places(self, fetcher: "Fetcher", wanted: Wanted) -> list[Place]:
        source, tag = wanted.source, tag_of(fetcher.port, wanted.source)
        if source.submodules:  # GitHub's archives say nothing of them
            clone = replace(
                source, github=None, git=repository_address(source), tag=source.tag if source.commit else tag
            )
            return GitCommit().places(fetcher, wanted._replace(source=clone))
        return [fetcher.place_at(f"{repository_address(source)}/archive/{quote(tag)}.tar.gz", wanted)]

    def versions(self, fetcher: "Fetcher", source: Source) -> list[str]:
        from harness.sources.git import list_tags

        if source.commit and not source.tag:
            return []
        tag, version = tag_of(fetcher.port, source), fetcher.port.recipe.version
        return versions_like(
            tag, version, list_tags(fetcher.reach, repository_address(source)) if version in tag else []
        )


def repository_address(source: Source) -> str:
    site = os.environ.get("HARNESS_GITHUB_URL") or "https://github.com"
    return f"{site.rstrip('/')}/{source.github}"
