"""The flags of a run that say how its tests are judged, as changes."""

from collections.abc import Container, Iterator

from msgspec.structs import replace

from harness.runs.bisect.change import Change, Key
from harness.store.bisect_record import Cause
from harness.suites.session import Selection

_FLAG = "flag"
_FIELDS = {"--validate": ("validate",), "--line-coverage": ("line_coverage",), "--profile": ("device", "profile")}


def _change(name: str, old: str, new: str) -> Change:
    return Change((_FLAG, name), (Cause(kind="option", name=name, old=old, new=new),), builds=False)


def _shown(value: object) -> str:
    return str(getattr(value, "name", "ON" if value else "OFF"))


def flag_changes(old: Selection, new: Selection) -> Iterator[Change]:
    for check in sorted({*old.checks} ^ {*new.checks}):
        yield _change(f"--check {check}", _shown(check in old.checks), _shown(check in new.checks))
    for flag, (field, *_) in _FIELDS.items():
        if (before := getattr(old, field)) != (after := getattr(new, field)):
            yield _change(flag, _shown(before), _shown(after))


def selection_with(old: Selection, new: Selection, taken: Container[Key]) -> Selection:
    """The tests are always those of the bad run."""
    names = dict.fromkeys((*old.checks, *new.checks))
    checks = tuple(name for name in names if name in (new if (_FLAG, f"--check {name}") in taken else old).checks)
    kept = {
        field: getattr(old, field) for flag, fields in _FIELDS.items() if (_FLAG, flag) not in taken for field in fields
    }
    return replace(new, checks=checks, **kept)
