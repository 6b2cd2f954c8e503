"""Adds a new port to a tree: whole, or not at all."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.errors import InputError
from harness.recipe.tree import ORIGIN, load_port


@contextmanager
def new_port(tree: Path, origin: str) -> Iterator[Path]:
    """Gives a tree of its own to write the port into. The port moves over if the block ends well, and it loads."""
    if not ORIGIN.fullmatch(origin):
        raise InputError(
            f'"{origin}" is not a valid origin', "give one as category/name, of letters, digits and + . _ -"
        )
    parts = [Path(kind, origin) for kind in ("recipes", "patches")]
    for part in (part for part in parts if any((tree / part).glob("*"))):
        raise InputError(f"{tree / part}: exists already, and nothing was changed", "choose another origin")
    with TemporaryDirectory(dir=tree, prefix=".new-") as name:
        draft = Path(name)
        (draft / parts[0]).mkdir(parents=True)
        try:
            yield draft
            load_port(draft, origin)
        except InputError as error:  # the draft is about to vanish, so its path would help nobody
            message = re.sub(rf"(?m)^.*?{re.escape(draft.name)}/", "the new ", error.message)
            raise InputError(f"{message}; nothing was written", error.hint) from None
        for part in (part for part in parts if (draft / part).exists()):
            (tree / part).parent.mkdir(parents=True, exist_ok=True)
            (draft / part).rename(tree / part)
