"""Where golden images lie: baselines/pictures/OWNER/SUITE/TEST/NAME.png. An owner is `all` or a driver."""

import re
from pathlib import Path

from harness.errors import InputError
from harness.recipe.port import Port
from harness.store.files import digest, inside, walk
from harness.suites.baselines.files import FOLDER, owners

PICTURES = "pictures"
TOP = f"{FOLDER}/{PICTURES}"
_LONGEST = 80


def safe(name: str) -> str:
    """A file name that is this name's alone. Most names stay as they are."""
    plain = re.sub(r"[^A-Za-z0-9_+=,.-]+|^[.-]|\.$", "_", name)[:_LONGEST] or "_"
    return name if plain == name else f"{plain}-{digest(ascii(name))[:8]}"


def file_of(picture: str) -> str:
    """Below its test's folder."""
    return "/".join(map(safe, picture.split("/"))) + ".png"


def path_of(owner: str, suite: str, key: str) -> str:
    """Relative to the port's folder. A key is TEST/NAME.png."""
    return f"{TOP}/{owner}/{suite}/{key}"


def key_of(path: str) -> str:
    return path.removeprefix(f"{TOP}/").split("/", 2)[2]


def golden_file(folder: Path, path: str) -> Path:
    """`folder` is the recipe's."""
    if (file := inside(folder, path)) is None:
        raise InputError(f"{folder / path}: a link leads out of the recipe's folder", "replace it by a file")
    return file


def keys_of(port: Port, owner: str, suite: str) -> list[str]:
    home = golden_file(port.folder, path_of(owner, suite, ""))
    names = [name for name, _ in walk(home)] if home.is_dir() else []
    return [name for name in names if name.endswith(".png") and "/" in name and "/." not in f"/{name}"]


def goldens_for(port: Port, suite: str, driver: str | None) -> dict[str, dict[str, str]]:
    """The paths of those that apply, by their test's folder and then by their file in it."""
    found: dict[str, dict[str, str]] = {}
    for owner in owners(driver, port.configuration):
        for key in keys_of(port, owner, suite):
            test, _, file = key.partition("/")
            found.setdefault(test, {})[file] = path_of(owner, suite, key)
    return found
