"""Finds a test runner in a command, behind the programs that only start it."""

import os
import re
import shutil
from collections.abc import Sequence

_STARTERS = ("env", "xvfb-run", "timeout", "nice", "taskset", "stdbuf", "time", "nohup", "uvx")
_MANAGERS = ("uv", "poetry", "pdm", "pipx", "rye", "pipenv", "hatch", "pixi", "conda", "mamba", "micromamba")
# After these, a runner's name is that of a package, an environment or a folder.
_NAMING = re.compile(r"--(with|from|group|extra|name|environment|prefix)|-[wnepC]")


def program_at(argv: Sequence[str], name: str) -> int | None:
    """The place of the program whose name matches, as in `python -m NAME`, `uv run --frozen NAME` or `env A=1 NAME`."""
    wrapped = True  # whether all programs so far only start the next one
    for at, word in enumerate(argv):
        before, program = argv[at - 1] if at else "", os.path.basename(word)
        if re.fullmatch(name, program) and (at == 0 or "/" not in word or shutil.which(word)):
            if before == "-m" or (wrapped and not _NAMING.fullmatch(before)):
                return at
        elif at == 0 or (not before.startswith("-") and shutil.which(word)):
            wrapped &= program in _STARTERS or (program in _MANAGERS and "run" in argv[at:])
    return None
