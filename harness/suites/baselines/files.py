"""The names of baseline files, and their text."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from harness.errors import InputError
from harness.jail.drivers import DRIVERS
from harness.store.files import inside
from harness.store.records import configured
from harness.text import read_text, suggest

FOLDER = "baselines"
EVERY_DRIVER = "all"
OF_RULES = ("skips", "flakes", "expected-skips")  # these hold regular expressions
KINDS = ("fails", *OF_RULES, "findings")

_FILE = re.compile(rf"[^@]+(?:@(.+?))?-(?:{'|'.join(KINDS)})\.txt")
# What was surely meant as a baseline. Editors' and patch's copies end otherwise.
_NEAR_FILE = re.compile(r"(?!\.).*(?:fail|skip|flak)[^.]*(?:\.(?:txt|csv))*", re.IGNORECASE)
_NEAR_FINDINGS = re.compile(r".*-findings?(?:\.(?:txt|csv))*", re.IGNORECASE)


def owners(driver: str | None, configuration: str) -> list[str]:
    """The starts of the names of the files that apply. A later one overrides an earlier one."""
    general = [EVERY_DRIVER, *([driver] if driver else [])]
    return general + [configured(owner, configuration) for owner in general if configuration]


def file_name(owner: str, kind: str) -> str:
    return f"{owner}-{kind}.txt"


def baseline_path(folder: Path, name: str) -> Path:
    """`folder` is the recipe's."""
    if inside(folder, f"{FOLDER}/{name}") is None:
        raise InputError(f"{folder / FOLDER / name}: a link leads out of the recipe's folder", "replace it by a file")
    return folder / FOLDER / name


def file_names(folder: Path) -> list[str]:
    names = sorted(os.listdir(folder / FOLDER)) if (folder / FOLDER).is_dir() else []
    for name in names:
        _check_name(folder / FOLDER / name)
    return [name for name in names if _FILE.fullmatch(name)]


def configurations_named(folder: Path) -> dict[str, str]:
    """By file, for those that are of one configuration."""
    matches = (_FILE.fullmatch(name) for name in file_names(folder))
    return {match[0]: match[1] for match in matches if match and match[1]}


def _check_name(path: Path) -> None:
    """A misspelt file would be passed over in silence, and with it the demand that no other test skips."""
    owner = re.split("[-@]", path.name)[0]
    known = (EVERY_DRIVER, *DRIVERS)
    wrong_case = owner not in known and owner.lower() in known
    near = _NEAR_FILE.fullmatch(path.name) or (owner in known and _NEAR_FINDINGS.fullmatch(path.name))
    if wrong_case or (near and not _FILE.fullmatch(path.name)):
        names = (file_name(owner, kind) for owner in known for kind in KINDS)
        raise InputError(f"{path}: no baseline has such a name", suggest(path.name, names))


def read_files(folder: Path, driver: str | None, configuration: str) -> Mapping[str, str]:
    """The text of each file that applies, by its name."""
    applying = {file_name(owner, kind) for owner in owners(driver, configuration) for kind in KINDS}
    return {name: read_text(baseline_path(folder, name)) for name in file_names(folder) if name in applying}
