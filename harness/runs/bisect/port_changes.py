"""What changed in one port's own files, and a copy of the port that has only some of those changes."""

import functools
import os
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from harness.recipe.distinfo import format_distinfo
from harness.recipe.port import RECIPE, Port
from harness.recipe.schema import Source
from harness.runs.bisect import recipe_edits
from harness.runs.bisect.change import Change, Key
from harness.runs.bisect.recipe_edits import Edit
from harness.runs.restore.checkout import read_blob
from harness.sources.checkout.edits import sha256_of, write_blobs
from harness.sources.checkout.frozen import CONTENTS, Frozen, frozen_checkout
from harness.sources.checkout.listing import printable
from harness.sources.distfiles import is_named
from harness.store.bisect_record import Cause, CauseKind
from harness.store.files import walk

T = TypeVar("T")
PORT = "port"
_OF_TESTS = ("tests", "drivers", "coverage", "tests_folder")
_PLACES = {"file": "folder", "patch": "patch_folder"}
_DISTINFO, PLIST = "distinfo", "pkg-plist"


@dataclass(frozen=True)
class PortChanges:
    old: Port
    new: Port
    built_with: Container[str]  # the names of the files that are inputs of its build

    def key(self, *words: str) -> Key:
        return (PORT, self.new.origin, *words)

    @property
    def commits(self) -> tuple[str, str] | None:
        """Those of its two checkouts, if they differ."""
        old, new = (port.checkout and frozen_checkout(port).record.commit for port in (self.old, self.new))
        return (old, new) if old and new and old != new else None

    @property
    def moves_whole(self) -> bool:
        """A project's commits hold its recipe and its tests too, so those follow the commit."""
        return self.new.is_project and self.commits is not None

    def changes(self) -> Iterator[Change]:
        old_given, new_given = self._given(self.old), self._given(self.new)
        for name in sorted(self.old.options.keys() & self.new.options.keys()):
            if old_given.get(name) != new_given.get(name):
                old, new = ("ON" if port.options[name] else "OFF" for port in (self.old, self.new))
                yield self._change(("option", name), "option", name, old, new)
        if self.commits or bool(self.old.checkout) != bool(self.new.checkout):
            old, new = (
                frozen_checkout(p).record.commit or "" if p.checkout else p.version for p in (self.old, self.new)
            )
            yield self._change(("checkout",), "source", "checkout", old, new)
        elif self.old.checkout:
            before, after = (frozen_checkout(port).files for port in (self.old, self.new))
            for name in sorted(name for name in {*before, *after} if before.get(name) != after.get(name)):
                old, new = (side[name].digest[:12] if name in side else "" for side in (before, after))
                yield self._change(("checkout", name), "source", printable(name), old, new)
        if not self.moves_whole:
            yield from self._sources()
            yield from self._files("patch")
            yield from self._recipe_edits()
            yield from self._files("file")

    def _change(self, words: Key, kind: CauseKind, name: str, old: str, new: str, *, builds: bool = True) -> Change:
        return Change(self.key(*words), (Cause(kind=kind, name=name, old=old, new=new),), builds)

    @functools.cached_property
    def entries(self) -> dict[Key, list[int]]:
        """The changes to the recipe's sources, each with the numbers of the entries that differ."""
        old, new = ([_identity(port, each) for each in port.recipe.source] for port in (self.old, self.new))
        differing = [number for number, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]]
        if (
            len(differing) > 1
            and len(old) == len(new)
            and self.old.version == self.new.version
            and not self.new.checkout
        ):
            return {self.key("source", f"[{number + 1}]"): [number] for number in differing}
        return {self.key("source"): differing} if old != new or self.old.distinfo != self.new.distinfo else {}

    def _sources(self) -> Iterator[Change]:
        for key, numbers in self.entries.items():
            if not numbers:
                old_list, new_list = (_listed(port) for port in (self.old, self.new))
                yield Change(key, (Cause(kind="source", name=self.new.recipe.name, old=old_list, new=new_list),))
                continue
            old, new = (_described(port, numbers) for port in (self.old, self.new))
            if old[1] == new[1]:
                old, new = (_described(port, numbers, closely=True) for port in (self.old, self.new))
            yield Change(key, (Cause(kind="source", name=new[0], old=old[1], new=new[1]),))

    def _key_of(self, edit: Edit) -> Key:
        """A new version is a part of the new source."""
        if edit.place[0] not in ("source", "version") or not self.entries:
            return self.key("recipe", *edit.place)
        return own if (own := self.key(*edit.place[:2])) in self.entries else next(iter(self.entries))

    def _recipe_edits(self) -> Iterator[Change]:
        for edit in recipe_edits.edits_between(self.old.text, self.new.text):
            is_default = edit.place[::2] == ("options", "default")  # each trial gives the option's value outright
            if self._key_of(edit)[2] == "recipe" and not is_default:
                builds = edit.place[0] not in _OF_TESTS and edit.place[:2] != ("depends", "test")
                kind: CauseKind = "tests" if edit.place[0] == "tests" else "recipe"
                yield self._change(("recipe", *edit.place), kind, edit.name, *edit.shown, builds=builds)

    @functools.cached_property
    def _digests(self) -> dict[str, list[dict[str, str]]]:
        """Of the files and of the patches: the old ones and the new ones."""
        folders = {part: [getattr(port, place) for port in (self.old, self.new)] for part, place in _PLACES.items()}
        return {
            part: [{name: _digest(path) for name, path in _own_files(folder).items()} for folder in both]
            for part, both in folders.items()
        }

    @functools.cached_property
    def _renamed(self) -> dict[Key, str]:
        """The new names of those that only moved. That is one change, by the new name."""
        found: dict[Key, str] = {}
        for part, (before, after) in self._digests.items():
            come = {after[name]: name for name in sorted(after.keys() - before.keys())}
            gone = sorted(before.keys() - after.keys())
            found |= {(part, name): come.pop(before[name]) for name in gone if before[name] in come}
        return found

    def _files(self, part: str) -> Iterator[Change]:
        before, after = self._digests[part]
        former = {name: key[1] for key, name in self._renamed.items() if key[0] == part}
        for name in sorted(name for name in {*before, *after} if before.get(name) != after.get(name)):
            if (part, name) in self._renamed:
                continue
            top, shown = name.partition("/")[0], printable(name)
            builds = part == "patch" or name == PLIST or shown in self.built_with
            kind: CauseKind = "recipe" if top in ("files", PLIST) else "source"
            kind = "patch" if part == "patch" else "tests" if top in ("tests", "baselines") else kind
            builds = builds or kind != "tests"
            old, new = (
                (printable(former[name]), shown) if name in former else (before.get(name, ""), after.get(name, ""))
            )
            yield self._change((part, name), kind, shown, old, new, builds=builds)

    def _given(self, port: Port) -> dict[str, bool]:
        """Where the recipe follows the commit, so do the options that kept their defaults."""
        declared = port.recipe.options
        return {name: on for name, on in port.options.items() if not self.moves_whole or on != declared[name].default}

    def options(self, taken: Container[Key]) -> dict[str, bool]:
        old, new, both = self._given(self.old), self._given(self.new), self.old.options.keys() & self.new.options.keys()
        alone = {name: value for name, value in (old | new).items() if name not in both}
        return self._mixed("option", old, new, taken) | alone

    def lay_out(self, tree: Path, taken: Container[Key], sources: Mapping[int, dict[str, str]]) -> None:
        """`sources` stand in for entries of the recipe's."""
        if self.moves_whole:
            port = self.new if self.key("checkout") in taken else self.old
            return PortChanges(port, port, ()).lay_out(tree, (), {})
        copy = replace(self.new, tree=tree)
        for part, place in _PLACES.items():
            old, new = (_own_files(getattr(port, place)) for port in (self.old, self.new))
            (folder := getattr(copy, place)).parent.mkdir(parents=True, exist_ok=True)
            write_blobs(folder, ((name, read_blob(path)) for name, path in self._mixed(part, old, new, taken).items()))
        recipe = recipe_edits.mixed(self.old.text, self.new.text, lambda edit: self._key_of(edit) in taken)
        for number, keys in sources.items():
            recipe_edits.with_source(recipe, number, keys)
        copy.recipe_file.write_text(recipe_edits.as_text(recipe), encoding="utf-8")
        moved = [key in taken for key in self.entries]
        distinfo = self.new.distinfo if any(moved) else self.old.distinfo
        if any(moved) and not all(moved):
            files = {file.name: file for file in (*self.old.distinfo.files, *distinfo.files)}
            distinfo = replace(distinfo, files=tuple(files.values()))
        if text := format_distinfo(distinfo):
            (copy.folder / _DISTINFO).write_text(text, encoding="utf-8")
        return self._lay_out_checkout(copy.checkout_folder, taken)

    def _mixed(self, part: str, old: Mapping[str, T], new: Mapping[str, T], taken: Container[Key]) -> dict[str, T]:
        keys = {name: self.key(part, self._renamed.get((part, name), name)) for name in sorted({*old, *new})}
        sides = {name: new if key in taken else old for name, key in keys.items()}
        return {name: side[name] for name, side in sides.items() if name in side}

    def _lay_out_checkout(self, folder: Path, taken: Container[Key]) -> None:
        if not (port := self.new if self.key("checkout") in taken else self.old).checkout:
            return
        own = frozen_checkout(port)
        other = frozen_checkout(self.new) if self.new.checkout and not self.commits else own
        files = self._mixed("checkout", own.files, other.files, taken)
        (store := folder / CONTENTS).mkdir(parents=True)
        for sha256 in {file.sha256 for file in files.values()}:
            os.link(own.store / sha256 if (own.store / sha256).exists() else other.store / sha256, store / sha256)
        Frozen(files, own.record, own.edits, store).save(folder)


def _own_files(folder: Path) -> dict[str, Path]:
    """Without those that are mixed in another way."""
    entries = walk(folder) if folder.is_dir() else ()
    return {
        name: Path(entry)
        for name, entry in entries
        if not entry.is_dir(follow_symlinks=False) and name not in (RECIPE, _DISTINFO)
        if not (name.startswith(("recipe.", "recipe@")) and name.endswith(".lock"))
    }


def _digest(path: Path) -> str:
    kind, data = read_blob(path)
    return sha256_of(data)[:12] + {"file": "", "program": " executable", "link": " link"}[kind]


def _identity(port: Port, source: Source) -> tuple[Source, list[tuple[str, str]]]:
    named = (file for file in port.distinfo.files if not source.path and is_named(port, source, file.name))
    return source, [(file.name, file.sha256) for file in named]


def _described(port: Port, numbers: list[int], *, closely: bool = False) -> tuple[str, str]:
    """The name and the version of the first of these sources."""
    source, files = _identity(port, port.recipe.source[numbers[0]])
    name = source.git or source.github or source.pypi or source.debian or source.path or port.recipe.name
    if closely:
        return name, " ".join((*source.url[:1], *(sha256[:12] for _, sha256 in files), source.sha256 or "")).strip()
    return name, source.commit or source.tag or source.version or port.recipe.version


def _listed(port: Port) -> str:
    """Where an entry came or went, or only distinfo changed."""
    names = [_described(port, [number])[0] for number in range(len(port.recipe.source))]
    return ", ".join(names) + (f" as of {port.epoch}" if port.distinfo.timestamp else "")
