"""A port's patches as texts in memory: what they do to one file, and how an edit is worked into them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from harness.maintain.debugging.diffs import diff
from harness.maintain.debugging.entries import Entry, read_entry
from harness.maintain.debugging.patch_tools import Applied, PatchTools
from harness.recipe.patch_outline import Section, sections
from harness.recipe.patches import UNAPPLIED_ENDINGS, patch_name

Series = Mapping[str, bytes]  # each patch by its name

# The hunks of a diff in any form, also of one that is indented or has no context.
_ANY_HUNK = re.compile(rb"^[ \tX]*(?:@@ -\d|\*{15}\r?\n[ \tX]*\*\*\* \d|\d+(?:,\d+)?[acd]\d+(?:,\d+)?$)", re.MULTILINE)


class Step(NamedTuple):
    """What one section of a patch does to the file."""

    patch: str
    section: Section
    name: str  # the file's, after this step
    old: Entry | None
    applied: Applied


class History(NamedTuple):
    steps: list[Step]
    result: Entry | None
    unread: bool  # a patch in a form that is not read here may change the file too
    moved: bool  # a patch renames it or copies it to another name


def changes_something(patch: bytes) -> bool:
    return bool(sections(patch) or _ANY_HUNK.search(patch))


def _targets(section: Section) -> list[str]:
    names = [section.path(name) for name in (section.old, section.new) if name]
    if section.move:
        return names[-1:]
    # Of x and x.orig, patch takes x.
    return [name for name in names if not any(name != other and name.startswith(other) for other in names)]


def history_of(series: Series, name: str, pristine: Path, tools: PatchTools) -> History:
    """Follows the file back through the patches and their renames, then has GNU patch apply what concerns it."""
    outlines = {patch: sections(series[patch]) for patch in sorted(series)}
    unread, moved, from_upstream = not all(outlines.values()), False, True
    found: list[tuple[str, Section, str, str]] = []
    for patch, section in reversed([(patch, section) for patch, some in outlines.items() for section in some]):
        source = section.path(section.old) if section.move and section.old else None
        if name in _targets(section) and section.context:
            unread = True
        elif name in _targets(section):
            found.append((patch, section, source or name, name))
            name = source or name
        elif source == name:
            moved = True
            if section.move == "rename":
                from_upstream = False
                break
    entry, steps = read_entry(pristine, name) if from_upstream else None, []
    for patch, section, source, target in reversed(found):
        applied = tools.apply(series[patch][section.start : section.end], source, target, entry)
        steps.append(Step(patch, section, target, entry, applied))
        entry = applied.result
    return History(steps, entry, unread, moved)


def with_edit(series: Series, name: str, history: History, wanted: Entry | None) -> Series:
    """The series that makes `wanted` of the file. Its rejected hunks go, so the edit must be known to hold them."""
    texts, steps = dict(series), history.steps
    in_place = bool(steps) and (not steps[-1].applied.whole or (len(steps) == 1 and not history.moved))
    if in_place and steps[-1].section.move and not (wanted and steps[-1].old):
        in_place = False
    # Backwards, so that the places of a patch's earlier sections stand.
    for step in reversed(steps):
        last = in_place and step is steps[-1]
        if last or not step.applied.whole:
            text, section = texts[step.patch], step.section
            middle = diff(step.name, step.old, wanted if last else step.applied.result, section)
            texts[step.patch] = text[: section.start] + middle + text[section.end :]
    if in_place or wanted == history.result:
        return texts
    last = bool(steps) or history.unread or history.moved
    return texts | {new_name(series, name, last=last): diff(name, history.result, wanted)}


def new_name(series: Series, file: str, *, last: bool) -> str:
    """FreeBSD's name for the file's patch, or where that will not do, one that sorts after all the others."""
    own = patch_name(file).encode()[:200].decode(errors="ignore")
    own += ".diff" if own.endswith(UNAPPLIED_ENDINGS) else ""
    latest = max(series, default="")
    if own > latest or not (last or own in series):
        return own
    longer = f"{latest}+{own.removeprefix('patch-')}"
    return longer if len(longer.encode()) < 200 else f"{latest}+"
