"""GNU patch and diff3, on one file at a time. They run in a container, since a patch may be a stranger's."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.jail.jail import Jail
from harness.maintain.debugging.entries import Entry, read_entry, write_entry
from harness.phases.source.patching import STRICT_PATCH
from harness.recipe.patch_outline import Hunk, sections, strip_count
from harness.recipe.places import BASE_ENV
from harness.store.files import make_folder, make_readable, remove_tree

# Runs a command in a folder, and gives its exit status: 0, 1 or 2.
Run = Callable[[tuple[str, ...], Path], int]

_FOLDER = "/mnt/makepatch"
_APPLY = 'exec "$@" -d src -i "$PWD/patch" -r "$PWD/rejects" --reject-format=unified'


class Applied(NamedTuple):
    result: Entry | None
    whole: bool
    rejected: tuple[Hunk, ...]  # none, if patch gave up before it came to the hunks


def in_jail(jail: Jail) -> Run:
    def run(argv: tuple[str, ...], folder: Path) -> int:
        root, said = jail.root(jail.resolve(()), lambda _: None), bytearray()
        mounts, limits = (Mount(folder, _FOLDER, writable=True),), Limits(seconds=600, output=64 << 20)
        job = Job(root=root, argv=argv, cwd=_FOLDER, env=BASE_ENV, mounts=mounts, limits=limits)
        ended = jail.engine.run(job, said.extend)
        if ended.limit or not 0 <= ended.code <= 2:
            raise HostError(f"patch or diff3 could not run in the container: {said[-500:].decode(errors='replace')}")
        return ended.code

    return run


class PatchTools:
    def __init__(self, run: Run, scratch: Path) -> None:
        self._run, self._folder = run, scratch / "tools"
        self._applied: dict[tuple[bytes, str, str, Entry | None], Applied] = {}

    def apply(self, patch: bytes, source: str, target: str, entry: Entry | None) -> Applied:
        """As the patch phase would. `entry` is the file `source`, and the result is `target`."""
        key = (patch, source, target, entry)
        if key not in self._applied:
            strip = f"-p{strip_count(sections(patch))}"
            argv = ("sh", "-c", _APPLY, "sh", *STRICT_PATCH, strip)
            code = self._with({"patch": Entry(patch)} | ({f"src/{source}": entry} if entry else {}), argv)
            rejects = read_entry(self._folder, "rejects") or Entry(b"")
            hunks = tuple(hunk for section in sections(rejects.content) for hunk in section.hunks)
            self._applied[key] = Applied(read_entry(self._folder / "src", target), code == 0, hunks)
        return self._applied[key]

    def merge(self, base: bytes, one: bytes, other: bytes) -> bytes | None:
        """`base` with the changes of both, or None where they change the same lines."""
        # diff3 also calls it a conflict when two changes only touch. An empty line after each line keeps them apart.
        spaced = {
            name: Entry(b"".join(b"|%s\n\n" % line for line in text.split(b"\n")))
            for name, text in (("base", base), ("one", one), ("other", other))
        }
        code = self._with(spaced, ("sh", "-c", "diff3 --text --merge --show-overlap one base other > merged"))
        if code or (merged := read_entry(self._folder, "merged")) is None:
            return None
        return b"\n".join(line[1:] for line in merged.content.split(b"\n") if line)

    def _with(self, files: dict[str, Entry], argv: tuple[str, ...]) -> int:
        remove_tree(self._folder)
        make_folder(self._folder / "src")
        for name, entry in files.items():
            write_entry(self._folder, name, entry)
        try:
            return self._run(argv, self._folder)
        finally:
            make_readable(self._folder)
