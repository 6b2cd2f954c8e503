"""Library search paths that lead to the build tree, or that depend on the user's current folder."""

import posixpath
from collections.abc import Iterator

from harness.phases.package.qa.staged import Staged, listed_name
from harness.phases.package.qa.table import Problem
from harness.phases.prepare.foreign import is_foreign_folder


def check(staged: Staged) -> Iterator[Problem]:
    for path, linkage in staged.linked.items():
        for entry in linkage.rpath:
            installed = (posixpath.normpath(entry) + "/").startswith(("/usr/", "/lib/", "/lib64/"))
            installed = installed or is_foreign_folder(staged.context, posixpath.normpath(entry))
            if not installed and entry.partition("/")[0] not in ("$ORIGIN", "${ORIGIN}"):
                yield Problem(f'{listed_name(path)} has the bad RPATH "{entry}"')
