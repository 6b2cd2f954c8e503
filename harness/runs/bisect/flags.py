"""The flags of a run that say how it builds and how its tests are judged, as changes."""

from collections.abc import Container, Iterator

from msgspec.structs import replace

from harness.phases.plan import LIMITS, Settings
from harness.runs.bisect.change import Change, Key
from harness.store.bisect_record import Cause

_FLAG = "flag"
_OF_TESTS = {
    "--full": ("full",),
    "--validate": ("validate",),
    "--line-coverage": ("line_coverage",),
    "--profile": ("device", "profile"),
}
_LIMITS = {f"--{name.replace('_', '-')}": name for name in LIMITS}


def _change(name: str, old: str, new: str) -> Change:
    return Change((_FLAG, name), (Cause(kind="option", name=name, old=old, new=new),), builds=False)


def _shown(value: object) -> str:
    return str(getattr(value, "name", "ON" if value else "OFF"))


def flag_changes(old: Settings, new: Settings, *, tested: bool) -> Iterator[Change]:
    for flag, field in _LIMITS.items():
        if (before := getattr(old, field)) != (after := getattr(new, field)):
            yield _change(flag, *("" if limit is None else f"{limit:.15g}" for limit in (before, after)))
    if not tested:
        return
    for check in sorted({*old.selection.checks} ^ {*new.selection.checks}):
        yield _change(f"--check {check}", _shown(check in old.selection.checks), _shown(check in new.selection.checks))
    for flag, (field, *_) in _OF_TESTS.items():
        if (before := getattr(old.selection, field)) != (after := getattr(new.selection, field)):
            yield _change(flag, _shown(before), _shown(after))


def settings_with(old: Settings, new: Settings, taken: Container[Key]) -> Settings:
    """The tests are always those of the bad run."""

    def side(flag: str) -> Settings:
        return new if (_FLAG, flag) in taken else old

    names = dict.fromkeys((*old.selection.checks, *new.selection.checks))
    checks = tuple(name for name in names if name in side(f"--check {name}").selection.checks)
    chosen = {field: getattr(side(flag).selection, field) for flag, fields in _OF_TESTS.items() for field in fields}
    limits = {field: getattr(side(flag), field) for flag, field in _LIMITS.items()}
    return replace(new, selection=replace(new.selection, checks=checks, **chosen), **limits)
