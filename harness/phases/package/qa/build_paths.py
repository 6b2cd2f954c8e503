"""Files that name the stage or the build tree, neither of which exists where the package is installed."""

import mmap
from collections.abc import Iterator

from harness.phases.package.qa.staged import Staged, listed_name
from harness.phases.package.qa.table import Problem
from harness.recipe.places import work_dir


def check(staged: Staged) -> Iterator[Problem]:
    work = work_dir(staged.context.port)
    for path in staged.regular:
        if not staged.host(path).stat().st_size:
            continue
        with staged.host(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(work.encode()) < 0:
                continue
            in_stage, is_text = content.find(f"{work}/stage".encode()) >= 0, b"\0" not in content[:8000]
        # In a binary, a source's path is an assertion's or the debugger's. It is the same on every machine.
        named = f"{work}/stage" if in_stage else work
        is_history = ".dist-info/sboms/" in path  # a wheel's bill of materials says where it was built
        yield Problem(
            f"{listed_name(path)} holds the build path {named}", fatal=in_stage or (is_text and not is_history)
        )
