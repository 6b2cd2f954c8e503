"""`git:`, one commit of a repository."""

import functools
import re
from typing import TYPE_CHECKING

from harness.credentials import without_credentials
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.kinds.protocol import Place, SourceKind, Wanted

if TYPE_CHECKING:
    from harness.sources.fetch import Fetcher


class GitCommit(SourceKind):
    def file_name(self, port: Port, source: Source) -> str:
        project = re.split(r"[/:]", without_credentials(str(source.git)).rstrip("/"))[-1].removesuffix(".git")
        return f"{project}-{source.commit}.tar"

    def places(self, fetcher: "Fetcher", wanted: Wanted) -> list[Place]:
        from harness.sources.git import archive_commit

        url, commit = str(wanted.source.git), str(wanted.source.commit)
        return [Place(str(wanted.name), url, functools.partial(archive_commit, fetcher.reach, url, commit))]
