"""Writes diffs: in FreeBSD's form where that is enough, and in git's for modes, links, renames and empty files."""

import difflib
import os
import re

from harness.maintain.debugging.entries import LINK, PLAIN, Entry
from harness.maintain.debugging.redone import replacements
from harness.recipe.patch_outline import Section, sections


def _lines(text: bytes | None) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", text or b"")


def unified(name: str, old: bytes | None, new: bytes | None) -> bytes:
    """None stands for no file."""
    first, second = (name, None) if new is None else (f"{name}.orig", name)
    return _hunks(first, second, old, new)


def diff(name: str, old: Entry | None, new: Entry | None, like: Section | None = None) -> bytes:
    """`like` is the section that this replaces. Its form, its rename and the notes after its @@ lines are kept."""
    like = like or Section(0, 0, name, name)
    if old == new and not like.move:
        return b""
    if old and new and (old.mode == LINK) != (new.mode == LINK):
        return _in_gits_form(name, old, None, like) + _in_gits_form(name, None, new, like)
    present = [entry for entry in (old, new) if entry]
    only_text = old.mode == new.mode != LINK if old and new else present[0].mode == PLAIN and present[0].content
    if only_text and not (like.git or like.prefixed):
        text = like.lead + unified(name, _content(old), _content(new))
    else:
        text = _in_gits_form(name, old, new, like)
    return _with_headings(text, like)


def _in_gits_form(name: str, old: Entry | None, new: Entry | None, like: Section) -> bytes:
    source = like.path(like.old) if like.move and like.old else name
    first, second = (f"a/{source}", f"b/{name}") if like.prefixed else (source, name)
    header = [f"diff --git {_quoted(first)} {_quoted(second)}"]
    if old and new:
        header += [f"old mode {old.mode:o}", f"new mode {new.mode:o}"] * (old.mode != new.mode)
        header += [f"{like.move} from {_quoted(source)}", f"{like.move} to {_quoted(name)}"] * bool(like.move)
        header += [f"index 1111111..2222222 {LINK:o}"] * (old.mode == LINK and old != new)  # so patch expects a link
    elif old:
        # Only by the hash of no bytes can patch tell that a file which it is to remove is meant to be empty.
        header += [f"deleted file mode {old.mode:o}", *["index e69de29..0000000"] * (not old.content)]
    elif new:
        header.append(f"new file mode {new.mode:o}")
    hunks = _hunks(first if old else None, second if new else None, _content(old), _content(new))
    return os.fsencode("\n".join(header) + "\n") + hunks


def _content(entry: Entry | None) -> bytes | None:
    return entry.content if entry else None


def _quoted(name: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"' if re.search(r'[ "\\]', name) else name


def _label(name: str | None) -> bytes:
    if name is None:
        return b"/dev/null"
    if name != name.strip() or name.startswith('"'):
        return os.fsencode(_quoted(name))
    return os.fsencode(name) + b"\t" * (" " in name)


def _hunks(first: str | None, second: str | None, old: bytes | None, new: bytes | None) -> bytes:
    lines = difflib.diff_bytes(difflib.unified_diff, _lines(old), _lines(new), _label(first), _label(second))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _with_headings(text: bytes, like: Section) -> bytes:
    headings = {change: hunk.heading for hunk in like.hunks if hunk.heading for change in replacements(hunk)}
    for hunk in (hunk for section in sections(text) for hunk in section.hunks):
        heading = b"".join(dict.fromkeys(headings.get(change, b"") for change in replacements(hunk)))
        text = text.replace(b"\n%s\n" % hunk.ranges, b"\n%s%s\n" % (hunk.ranges, heading))
    return text
