"""Applies a port's patches with GNU patch. It is strict: no fuzz, and a patch that is already in the source fails."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.engines.protocol import Mount
from harness.errors import PortError
from harness.recipe import places
from harness.recipe.patch_outline import Section, has_git_prefixes, sections, strip_count
from harness.store.files import inside

Run = Callable[[tuple[str, ...], tuple[Mount, ...]], object]

STRICT_PATCH = ("patch", "--batch", "--forward", "--fuzz=0", "--binary", "--no-backup-if-mismatch")
_ALWAYS = "true"
_RESULTS = "/mnt/patching"
# Patched files get the port's own time, as the others have the archive's: the day of the build reaches none.
_SCRIPT = """touch -d '1 second ago' /tmp/start
{steps}
find . -type f -newer /tmp/start -exec touch -d "@$SOURCE_DATE_EPOCH" {{}} +
"""


class Rejection(NamedTuple):
    patch: str  # its file's name
    reasons: tuple[str, ...]  # for people; never empty

    @property
    def lines(self) -> list[str]:
        return [f"{self.patch}: {reason}" for reason in self.reasons]


class PatchesRejected(PortError):
    def __init__(self, origin: str, rejections: Sequence[Rejection]) -> None:
        hint = f"mend the source in `harness shell {origin}`, then run `harness makepatch`"
        lines = (line for rejection in rejections for line in rejection.lines)
        super().__init__("\n".join(lines), hint + "; remove a patch that upstream has taken")
        self.rejections = tuple(rejections)


class _Doubt(NamedTuple):
    """A reason not to hand a patch to GNU patch, which would put its files in the wrong place and succeed."""

    reason: str
    when: str = _ALWAYS  # a test for the shell, made in the source as the earlier patches left it


def apply_patches(patches: Sequence[Path], scratch: Path, run: Run) -> list[Rejection]:
    """Tries every patch in turn, in one job, and gives those that failed.

    `patches` lie in one folder, as `read_patch` gives them. `run(argv, mounts)` runs a command in the source folder
    with those further mounts and the port's variables, and raises unless it ends well.
    """
    if not patches:
        return []
    with TemporaryDirectory(dir=scratch, prefix="patching-") as name:
        results = Path(name)
        results.chmod(0o755)
        outlines = [sections(path.read_bytes()) for path in patches]
        steps = "\n".join(_step(number, path.name, outlines[number]) for number, path in enumerate(patches))
        (results / "apply").write_bytes(os.fsencode(_SCRIPT.format(steps=steps)))
        (results / "apply").chmod(0o644)
        mounts = (Mount(patches[0].parent, places.PATCHES), Mount(results, _RESULTS, writable=True))
        run(("sh", "-e", f"{_RESULTS}/apply"), mounts)
        return [
            Rejection(path.name, _reasons(_read(results, f"{number}.said"), strip_count(outlines[number])))
            for number, path in enumerate(patches)
            if _read(results, f"{number}.status") != "0\n"
        ]


def refusals(patch: bytes) -> list[str]:
    """Why the patch will be refused, whatever the source holds."""
    return [doubt.reason for doubt in _doubts(sections(patch)) if doubt.when == _ALWAYS]


def _step(number: int, name: str, found: Sequence[Section]) -> str:
    lines = [f"printf '===>  Applying patch %s\\n' {shlex.quote(name)}", "status=0", "("]
    for doubt in dict.fromkeys(_doubts(found)):
        lines.append(f"if {doubt.when}; then printf 'patch: **** %s\\n' {shlex.quote(doubt.reason)}; exit 2; fi")
    lines.append(shlex.join((*STRICT_PATCH, f"-p{strip_count(found)}", "-r-", f"-i{places.PATCHES}/{name}")))
    said, status = f"{_RESULTS}/{number}.said", f"{_RESULTS}/{number}.status"
    lines.append(f") >{said} 2>&1 </dev/null || status=$?; cat {said}; echo $status >{status}")
    return "\n".join(lines).replace("\0", "")


def _doubts(found: Sequence[Section]) -> Iterator[_Doubt]:
    prefixed = strip_count(found)
    for section in found:
        old, new = section.old, section.new
        name = new or old or ""
        top, _, rest = name.partition("/")
        if section.binary:
            yield _Doubt(f"{section.path(name)} is binary, so the patch does not apply; put that file in files/")
        elif prefixed:
            if not section.prefixed:
                yield _Doubt(f"{name} lacks the a/ and b/ of the other files, so the patch does not apply; split it")
        elif rest and (when := _ambiguous(section, top, rest)):
            reason = (
                f"{name} may mean {rest}, so the patch does not apply; "
                f"write {rest} or ./{name} after both --- and +++, or make the patch with `git diff`"
            )
            yield _Doubt(reason, when)


def _ambiguous(section: Section, top: str, rest: str) -> str | None:
    """When the first folder of a name is more likely a prefix than a folder of the source."""
    old, new = section.old, section.new
    if section.git and (section.move or not (old and new)):
        return None
    if old is None:
        return "[ ! -d b ]" if top == "b" else None
    if has_git_prefixes(old, new or "b/"):
        return _ALWAYS if section.creates else f"[ -e {shlex.quote(rest)} ]"
    if section.creates and new and old != new and old.partition("/")[2] == rest:  # as from `diff -ruN x.orig x`
        return f"[ ! -d {shlex.quote(top)} ] && [ ! -d {shlex.quote(old.partition('/')[0])} ]"
    return None


def _read(results: Path, name: str) -> str:
    """The job could write here, so a link is not followed out."""
    path = inside(results, name)
    if path is None or not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.read(1 << 20).decode(errors="replace")


def _reasons(output: str, strip: int) -> tuple[str, ...]:
    """Words what GNU patch said of a patch that has failed: a line for each fault, with the file and the hunk."""
    found, file, lines = [], "", output.strip().split("\n")
    for line in lines:
        if match := re.match(r"patching file (.+)|\|\+\+\+ ([^\t]+)", line):
            file = match[1] or match[2]
        elif match := re.match(r"Hunk #(\d+) FAILED at (\d+)(.*)\.", line):
            found.append(f"hunk #{match[1]} of {file} does not apply without fuzz at line {match[2]}{match[3]}")
        elif line.startswith("Reversed (or previously applied)"):
            found.append(f"hunk #1 of {file} is already applied")
        elif match := re.match(r"The next patch would (?:create|delete) the file (.+),", line):
            found.append(f"hunk #1 of {match[1]} is already applied")
        elif line.startswith("No file to patch"):
            found.append(f"hunk #1 is for {file}, which is not in the source (patches are applied with -p{strip})")
        elif line.startswith(("patch: ****", "Invalid file name", "Not deleting file")) or "refusing to patch" in line:
            found.append(line.removeprefix("patch: **** "))
    return tuple(found) or (f"does not apply: {lines[-1]}".removesuffix(": "),)
