"""Reads a project's own files, which may be links, pipes or huge."""

import os
import re
from pathlib import Path

from harness.store.files import inside
from harness.text import decode


def text_of(folder: Path, name: str, most: int = 1 << 20) -> str:
    """Nothing, if it is no plain file inside the folder."""
    path = inside(folder, name) if "\0" not in name and len(name) < 1000 else None
    if not path or not os.path.isfile(path):
        return ""
    with path.open("rb") as file:
        return re.sub(r"\r\n?", "\n", decode(file.read(most), "replace")).replace("\0", "")
