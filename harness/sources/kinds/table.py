"""Each kind of source, by its key in a recipe."""

from harness.recipe.rules import source_kind
from harness.recipe.schema import Source
from harness.sources.kinds.debian import DebianTarball
from harness.sources.kinds.git import GitCommit
from harness.sources.kinds.github import GitHubArchive
from harness.sources.kinds.path import LocalPath
from harness.sources.kinds.protocol import SourceKind
from harness.sources.kinds.pypi import SourceDistribution
from harness.sources.kinds.url import Url

KINDS: dict[str, SourceKind] = {
    "url": Url(),
    "pypi": SourceDistribution(),
    "debian": DebianTarball(),
    "github": GitHubArchive(),
    "git": GitCommit(),
    "path": LocalPath(),
}


def kind_of(source: Source) -> SourceKind:
    return KINDS[source_kind(source)]
