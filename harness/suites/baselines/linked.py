"""A project's golden image may be a link to a picture that the project keeps elsewhere."""

from pathlib import Path

from harness.recipe.port import PROJECT_FOLDER
from harness.sources.checkout.listing import is_plain
from harness.store.files import inside
from harness.suites.baselines.files import FOLDER


def linked_golden(folder: Path, name: str) -> Path | None:
    """That picture. `folder` is the recipe's, and `name` starts at its baselines/."""
    link = folder / FOLDER / name
    if folder.name != PROJECT_FOLDER or not inside(folder, str(link.parent)) or inside(folder, str(link)):
        return None
    picture = inside(folder.parent, str(link))
    fits = picture and picture.suffix == ".png" and is_plain(str(picture.relative_to(folder.parent.resolve())))
    return picture if fits else None
